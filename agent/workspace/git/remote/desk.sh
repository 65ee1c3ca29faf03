#!/bin/sh
# Stands before git on a command's PATH, and hands a push to Reasonix. The line that Reasonix
# puts below sets $git and $relay.
#SETTINGS
skip=
for word; do
	case $skip:$word in
	1:*) skip= ;;
	:-C | :-c | :--git-dir | :--work-tree | :--namespace) skip=1 ;;
	:-*) ;;
	:push)
		[ -n "$REASONIX_DESK" ] || break
		"$relay" "$@"
		status=$?
		[ $status = 200 ] || exit $status
		break
		;;
	*) break ;;
	esac
done
exec "$git" "$@"
