# shellcheck shell=bash
# On the source: makes the share's folders where the cluster does that, as its job runs only once.
declare path uid gid program squashes_root
declare -a homes

step "making the folders of $path"
[ "$squashes_root" = no ] || as_owner=(setpriv --reuid "$uid" --regid "$gid" --clear-groups)
"${as_owner[@]}" sh -c "$program" folders.sh "$path" "$uid:$gid" "${homes[@]}"
