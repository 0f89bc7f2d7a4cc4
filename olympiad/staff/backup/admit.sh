# shellcheck shell=bash
# On the source: makes the one folder through which the backup host can send its copy back.
declare path uid gid

step "making $path/marshal/incoming"
# As its owner, since the share may be an NFS mount that squashes root.
setpriv --reuid "$uid" --regid "$gid" --clear-groups mkdir -p "$path/marshal/incoming"
