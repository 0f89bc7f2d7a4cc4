# shellcheck shell=bash
# On the backup host: runs the copier, whose own last words say why it failed.
declare -a command

[ -x "${command[0]}" ] || fail "has never kept a copy."
trap - EXIT
"${command[@]}"
