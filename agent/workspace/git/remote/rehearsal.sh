#!/bin/sh
# Plays a remote for git push --dry-run, from what the last fetch saw of it. It reaches no
# other machine, and repeats what git asks of it for Reasonix to read.
while read -r line; do
	case $line in
	capabilities) printf 'push\noption\nobject-format\n\n' ;;
	'option object-format'*) format=$(git rev-parse --show-object-format) && echo ok ;;
	'option cas '* | 'push '*)
		[ -z "$REASONIX_REHEARSAL_ECHO" ] || printf 'rehearsal: %s\n' "$line" >&2
		case $line in
		option*) echo ok ;;
		*) accepted="$accepted ${line##*:}" ;;
		esac
		;;
	option*) echo ok ;;
	list*)
		[ -z "$format" ] || echo ":object-format $format"
		git for-each-ref --format='%(objectname) %(refname) %(symref)' "refs/remotes/$1/" | while read -r object ref link; do
			[ -n "$link" ] || echo "$object refs/heads/${ref#"refs/remotes/$1/"}"
		done
		# Git deletes by a short name only what the remote has, and nothing tracks its tags.
		[ -z "$REASONIX_REHEARSAL_TAGS" ] || git for-each-ref --format='%(objectname) %(refname)' refs/tags/
		echo
		;;
	'')
		[ -n "$accepted" ] || exit 0
		for ref in $accepted; do echo "ok $ref"; done
		echo
		accepted=
		;;
	esac
done
