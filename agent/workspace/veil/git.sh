#!/bin/sh
# Stands before git on a command's PATH. The lines that Reasonix puts below set $git, and
# define mark to mark the hidden files again.
#SETTINGS

# Finds the subcommand and the word after it.
command= next= skip=
for word; do
	if [ -n "$command" ]; then
		next=$word
		break
	elif [ -n "$skip" ]; then
		skip=
	else
		case $word in
		-C | -c | --git-dir | --work-tree | --namespace) skip=1 ;;
		-*) ;;
		*) command=$word ;;
		esac
	fi
done

case $command:$next in
stash:show | stash:list | *:-p | *:--patch) ;;
am:* | bisect:* | checkout:* | cherry-pick:* | merge:* | pull:* | read-tree:* | rebase:* | reset:* | restore:* | revert:* | stash:* | switch:*)
	# These write files, and one in plain sight may have the content of a hidden one. They
	# also make entries of the index anew, without their marks.
	unset GIT_REPLACE_REF_BASE
	"$git" "$@"
	status=$?
	(unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE && mark) >/dev/null 2>&1
	exit $status
	;;
esac
exec "$git" "$@"
