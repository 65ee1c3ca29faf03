#!/bin/sh
# Runs the repository's own hook without the rehearsal's settings, which would turn the remotes of
# any repository that the hook works in, as its tests may, into stand-ins too.
unset GIT_CONFIG_PARAMETERS REASONIX_REHEARSAL_TAGS
# The courier uploads for Git LFS, which has no credentials here.
export GIT_LFS_SKIP_PUSH=1
hook=$(git rev-parse --path-format=absolute --git-path hooks)/pre-push
[ ! -x "$hook" ] || exec "$hook" "${1#reasonix::}" "${2#reasonix::}"
