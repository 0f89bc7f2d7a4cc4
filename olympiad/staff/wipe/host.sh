# shellcheck shell=bash
# Removes the event from a host: its cluster, its share, its second copy and its keys.
# Packages, and the filesystem that held the share, stay. It can be run again.
declare node share user default_copy mounted_at firewall
declare -a copier # The program and, on a configured backup host, the copy's folder.

remove() {
  for path; do
    [ -e "$path" ] || continue
    rm -rf --one-file-system -- "$path"
    echo "removed: $path"
  done
}

remove_the_copy() {
  step "removing the second copy"
  retire olympiad-copy.service
  remove /etc/systemd/system/olympiad-copy.service "${copier[@]}" "$default_copy"
}

unmount_the_share() {
  local name
  name=$(systemd-escape --path "$mounted_at")
  [ -e "/etc/systemd/system/$name.mount" ] || return 0
  step "unmounting $mounted_at"
  retire "$name.automount"
  systemctl stop "$name.mount"
  remove "/etc/systemd/system/$name".{automount,mount}
}

remove_the_copiers_key() {
  step "looking for the backup host's key"
  local keys
  keys=$(getent passwd "$user" | cut -d: -f6)/.ssh/authorized_keys || return 0
  grep -qs ' olympiad-backup$' "$keys" || return 0
  sed -i '/ olympiad-backup$/d' "$keys"
  echo "removed: the backup host's key, from $keys"
}

# Its data holds the cluster's tokens, the certificate's key and the key to every password.
uninstall_rke2() {
  [ -e /etc/rancher/rke2/olympiad-identity ] || return 0
  step "uninstalling RKE2"
  rke2-uninstall.sh >&2
  [ ! -e /var/lib/rancher/rke2 ] || fail "still has /var/lib/rancher/rke2."
  echo "removed: RKE2, with /etc/rancher/rke2, /var/lib/rancher/rke2 and the pods' logs"
}

# Only once RKE2 is gone, since its ports are open without this.
remove_the_firewall() {
  [ -e "$firewall" ] || return 0
  step "removing the firewall's rules"
  "$firewall" remove
  echo "removed: the rules that closed the cluster's ports, with $firewall"
}

remove_the_share() {
  step "removing the share"
  remove /etc/exports.d/olympiad.exports
  if has exportfs; then exportfs -ra; fi
  if findmnt --fstab "$share" >/dev/null && ! mountpoint -q "$share"; then mount "$share"; fi
  remove "$share"/{homes,marshal,datasets,models,volumes}
}

take_turn
remove_the_copy
unmount_the_share
remove_the_copiers_key
if [ "$node" = yes ]; then
  uninstall_rke2
  remove_the_firewall
  remove /etc/sysctl.d/90-olympiad-apparmor.conf
fi
[ -z "$share" ] || remove_the_share
remove /etc/olympiad /var/lib/olympiad
