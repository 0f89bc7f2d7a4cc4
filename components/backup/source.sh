# shellcheck shell=bash
# On a host that has the share as a folder: lets the backup host's key run rsync, and nothing else.
declare path user uid gid public_key nfs_export offline

config=/etc/olympiad/rsyncd.conf
label=olympiad-backup

# `incoming` is of no use until a restore has made its folder.
configure_rsync() {
  put $config "uid = $uid
gid = $gid
use chroot = yes
numeric ids = yes
reverse lookup = no
log file = /dev/null

[marshal]
path = $path/marshal
read only = yes

[receipts]
path = $path/marshal/backup
read only = no
munge symlinks = yes

[incoming]
path = $path/marshal/incoming
read only = no"
}

# Soft, so that nothing on this server hangs when the share is lost.
mount_share() {
  step "mounting $nfs_export"
  local unit
  unit=$(systemd-escape --path "$path")
  if ! grep -qsxF "What=$nfs_export" "/etc/systemd/system/$unit.mount"; then
    systemctl -q stop "$unit.automount" "$unit.mount" 2>/dev/null || true
  fi
  put "/etc/systemd/system/$unit.mount" "[Mount]
What=$nfs_export
Where=$path
Type=nfs
Options=nfsvers=4.1,soft,timeo=100,noac
TimeoutSec=20
LazyUnmount=yes
ForceUnmount=yes"
  put "/etc/systemd/system/$unit.automount" "[Automount]
Where=$path

[Install]
WantedBy=multi-user.target"
  systemctl daemon-reload
  systemctl -q enable --now "$unit.automount"
  stat "$path/." >/dev/null || fail "cannot mount $nfs_export. Export it to this server too."
}

authorize_key() {
  step "authorizing the backup host's key for $user"
  local home keys forced="rsync --server --daemon --config=$config ."
  [ "$user" = root ] || forced="sudo -n $forced"
  home=$(getent passwd "$user" | cut -d: -f6)
  keys=$home/.ssh/authorized_keys
  [ -d "$home/.ssh" ] || install -d -m 700 -o "$user" "$home/.ssh"
  # The organiser's own key is in this file, so it is replaced in one step, with its owner set.
  {
    [ ! -e "$keys" ] || sed -e "/ $label\$/d" -e "\$a\\" "$keys"
    echo "restrict,command=\"$forced\" $public_key $label"
  } >"$keys.new"
  chown "$user" "$keys.new"
  chmod 600 "$keys.new"
  if has restorecon; then restorecon -R "$home/.ssh"; fi
  sync "$keys.new"
  mv "$keys.new" "$keys"
}

take_turn
[ -z "$offline" ] || has rsync || fail "lacks rsync, and a bundle holds no OS packages."
need rsync rsync
if [ -n "$nfs_export" ]; then
  [ -z "$offline" ] || has mount.nfs || fail "lacks mount.nfs, and a bundle holds no OS packages."
  need mount.nfs nfs-common nfs-utils
  mount_share
fi
configure_rsync
authorize_key
