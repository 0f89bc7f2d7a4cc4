# shellcheck shell=bash
# Makes the share: XFS, a home with a quota for each seat, and exports to the cluster alone.
# It deletes nothing, and formats nothing but the blank disk that it is given.
declare path disk owner needed
declare -a clients
declare -A quotas # In bytes, by home.

label=olympiad
image=$path.xfs
homes=$path/homes

mounted_from() {
  findmnt --noheadings --first-only --direction backward --output "$1" --target "$path"
}

enforces_quotas() {
  [[ $(mounted_from FSTYPE) = xfs && ,$(mounted_from OPTIONS), == *,prjquota,* ]]
}

is_ours() {
  [ "$(blkid -p -o value -s TYPE "$1")" = xfs ] && [ "$(blkid -p -o value -s LABEL "$1")" = $label ]
}

# usage: ensure_room BYTES WHERE
ensure_room() {
  ((needed <= $1)) || fail "the homes may fill $(numfmt --to=iec-i "$needed"), but $2 has room for" \
    "$(numfmt --to=iec-i "$1"). Lower seats.disk, or name a larger disk in storage.nfs.format."
}

format_if_blank() {
  [ -b "$disk" ] || fail "has no disk $disk (storage.nfs.format)."
  ! is_ours "$disk" || return 0
  # Not all data has a signature.
  if [ -n "$(wipefs --noheadings "$disk")" ] || ! cmp -s -n $((64 << 20)) "$disk" /dev/zero; then
    fail "$disk holds data, and was not formatted. If that is worthless, \`blkdiscard -fz\` it."
  fi
  ensure_room "$(blockdev --getsize64 "$disk")" "$disk"
  step "formatting $disk"
  mkfs.xfs -q -L $label "$disk"
}

# With no disk to spare, a file on the filesystem that is there becomes one.
make_image() {
  [ ! -e "$image" ] || is_ours "$image" || fail "$image is in the way."
  [ ! -e "$image" ] || return 0
  rm -f "$image.part"
  local size=$(($(df --output=avail -B1 "$path" | tail -n 1) * 4 / 5))
  ensure_room $size "the filesystem of $path"
  step "making an XFS filesystem in $image"
  (umask 077 && fallocate --length $size "$image.part")
  mkfs.xfs -q -K -L $label "$image.part"
  mv "$image.part" "$image"
}

mount_share() {
  mkdir -p "$path"
  if enforces_quotas; then
    [ -z "$disk" ] || [ "$(realpath "$disk")" = "$(realpath "$(mounted_from SOURCE)")" ] ||
      fail "$path is already on $(mounted_from SOURCE), so $disk was left alone."
    return
  fi
  if [ -n "$(ls -A "$path")" ] || mountpoint -q "$path"; then
    fail "$path is in use, but not as XFS mounted with prjquota. Choose a new folder."
  fi
  if ! findmnt --fstab "$path" >/dev/null; then
    local entry
    if [ -n "$disk" ]; then
      format_if_blank
      entry="UUID=$(blkid -p -o value -s UUID "$disk") $path xfs prjquota,noatime,nofail 0 0"
    else
      make_image
      entry="$image $path xfs loop,prjquota,noatime,nofail 0 0"
    fi
    put /etc/fstab "$(cat /etc/fstab)"$'\n'"$entry"
    systemctl daemon-reload
  fi
  step "mounting $path"
  mount "$path"
  enforces_quotas || fail "/etc/fstab mounts $path, but not as XFS with prjquota."
}

make_homes() {
  step "making the homes"
  local top next=1 id limit commands=()
  local -A limits
  top=$(mounted_from TARGET)
  ensure_room "$(df --output=size -B1 "$top" | tail -n 1)" "$top"
  mkdir -p "$path"/{datasets,models}
  # The steward pushes into these. One that a person has taken for their own use stays theirs.
  find "$path"/{datasets,models} -maxdepth 0 -user root -exec chown "$owner" {} +
  [ -d "$homes" ] || install -d -m 711 "$homes"
  # The steward replaces the folder of a home whose seat moves.
  [ "$(stat -c %u:%g "$homes")" = "$owner" ] || chown "$owner" "$homes"
  for own in "$path"/marshal{,/assistant,/grading,/preview,/released,/software,/tasks}; do
    [ -d "$own" ] || install -d -o "${owner%:*}" -g "${owner#*:}" "$own"
  done
  [ -d "$path/volumes" ] || install -d -o 65534 -g 65534 "$path/volumes" # Root, once squashed.

  while read -r id _ _ limit _; do
    [[ $id =~ ^#[0-9]+$ ]] || continue
    limits[${id#\#}]=$limit
    next=$((${id#\#} >= next ? ${id#\#} + 1 : next))
  done <<<"$(xfs_quota -x -c 'report -p -b -n -N' "$top")"

  for home in "${!quotas[@]}"; do
    local quota=${quotas[$home]}
    [ -d "$homes/$home" ] || mkdir "$homes/$home"
    [ "$(stat -c %u:%g "$homes/$home")" = "$owner" ] || chown "$owner" "$homes/$home"
    read -r _ _ id <<<"$(xfs_io -r -c lsproj "$homes/$home")"
    # The limit is set last, so a home without one is one that was not finished.
    if [ "$id" = 0 ] || [ "${limits[$id]:-0}" = 0 ]; then
      id=$((next++))
      # One at a time: xfs_quota would give each id to all the paths that it has seen.
      xfs_quota -x -c "project -s -p $homes/$home $id" "$top" >/dev/null
    fi
    if [ "${limits[$id]:-0}" != $((quota / 1024)) ]; then
      commands+=(-c "limit -p bhard=$((quota / 1024))k ihard=$((quota / 8192)) $id")
    fi
  done
  [ ${#commands[@]} = 0 ] || xfs_quota -x "${commands[@]}" "$top" >/dev/null
}

export_share() {
  step "exporting $path"
  local folder client exports=""
  for folder in homes marshal volumes datasets models; do
    for client in "${clients[@]}"; do
      exports+="$path/$folder $client(rw,sync,root_squash,no_subtree_check)"$'\n'
    done
  done
  put /etc/exports.d/olympiad.exports "$exports"
  put /etc/nfs.conf.d/olympiad.conf $'[nfsd]\nthreads=64'
  # No delegations: the server would wait out a dead worker's lease, 90 s, before it let another
  # save a file that the dead one had read. It hands them out as leases.
  put /etc/sysctl.d/90-olympiad-nfs.conf 'fs.leases-enable = 0'
  sysctl -q -p /etc/sysctl.d/90-olympiad-nfs.conf
  systemctl -q enable --now nfs-server
  (($(cat /proc/fs/nfsd/threads) >= 64)) || rpc.nfsd 64 # A restart would stall every seat.
  exportfs -ra
  if systemctl -q is-active firewalld; then
    firewall-cmd -q --add-service nfs && firewall-cmd -q --permanent --add-service nfs
  fi
  if has ufw; then ufw allow 2049/tcp >/dev/null; fi
}

take_turn
hold_updates
need mkfs.xfs xfsprogs
need exportfs nfs-kernel-server nfs-utils
mount_share
make_homes
export_share
