#!/usr/bin/env bash
# Has Reasonix act on these arguments, and ends as it says: 200 if it does not answer.
{ exec 3<>"/dev/tcp/127.0.0.1/${REASONIX_DESK%%:*}"; } 2>/dev/null || exit 200
{
	printf '\0'
	printf '%s\0' "$PWD" $# "$@"
	for name in $(compgen -e); do printf '%s\0' "$name=${!name}"; done
	printf '\0'
} >&3
while IFS= read -r -d '' message <&3; do
	case $message in
	o*) printf %s "${message:1}" ;;
	e*) printf %s "${message:1}" >&2 ;;
	x*) exit "${message:1}" ;;
	esac
done
exit 1
