# shellcheck shell=bash
# Prints what there is to know about a host, as `name value` lines. Writes nothing.
declare server peer interface firewall share disk
set +e

fact() { echo "$@"; }

nearest() {
  local folder=$1
  until [ -e "$folder" ]; do folder=$(dirname "$folder"); done
  echo "$folder"
}

bytes() { df --output="$1" -B1 "$(nearest "$2")" | tail -n 1; }

# shellcheck source=/dev/null
. /etc/os-release
fact os "${ID:-}"
fact os_like "${ID_LIKE:-}"
fact os_version "${VERSION_ID:-0}"
fact machine "$(uname -m)"
fact systemd "$([ -d /run/systemd/system ] && echo yes)"
fact cgroup "$(stat -fc %T /sys/fs/cgroup)"
fact cores "$(getconf _NPROCESSORS_ONLN)"
fact memory $(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE)))
fact free "$(bytes avail /var/lib/rancher)"
fact copy_disk "$(bytes size /var/lib/olympiad-copy)"
fact copy_free "$(bytes avail /var/lib/olympiad-copy)"
fact default_interface "$(default_interface)"
fact peer_interface "$([ -z "$peer" ] || route_to "$peer" dev)"
fact own_address "$(own_address)"
fact addresses "$(ip -4 -o address | word_after inet | cut -d/ -f1 | tr '\n' ' ')"
fact interface_addresses "$(addresses_of "$interface" | tr '\n' ' ')"
fact firewall "$("$firewall" check &>/dev/null && echo yes)"
fact admitted "$(cat /etc/olympiad/firewall/{hosts,nodes} 2>/dev/null | tr '\n' ' ')"
fact missing_modules "$(missing_kernel_modules)"
fact listening "$(ss -Hltn | sed -E 's/.*:([0-9]+) .*/\1/' | tr '\n' ' ')"
fact joined "$([ -e /etc/rancher/rke2/olympiad-identity ] && echo yes)"
fact rke2 "$([ -e /etc/rancher/rke2/config.yaml ] || [ -e /etc/rancher/node ] && echo yes)"
fact driver "$([ -e /proc/driver/nvidia/version ] && echo yes)"
fact secure_boot "$(od -An -j4 -tu1 /sys/firmware/efi/efivars/SecureBoot-* 2>/dev/null)"
fact selinux_unready "$([ "$(getenforce 2>/dev/null)" = Enforcing ] && ! rpm -q --quiet rke2-selinux && echo yes)"
fact programs "$(for name in curl exportfs iptables mkfs.xfs mount.nfs rsync tar; do has $name && echo -n "$name "; done)"

gpus=()
for device in /sys/bus/pci/devices/*; do
  if [ "$(cat "$device/vendor" 2>/dev/null)" = 0x10de ] && [[ $(cat "$device/class") == 0x03* ]]; then
    gpus+=("$(cut -c3- "$device/device")")
  fi
done
fact gpus "${gpus[@]}"

# The operator's driver downloads these, so those that are installed are of no use to it.
offered_headers() {
  if has apt-cache; then
    apt-cache -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= madison "linux-headers-$1"
  else
    timeout 15 dnf -q --cacheonly repoquery "kernel-devel-$1"
  fi 2>/dev/null
}
[ ${#gpus[@]} = 0 ] || [ -n "$(offered_headers "$(uname -r)")" ] || fact no_headers "$(uname -r)"

# Before RKE2 listens, a refusal shows that the way is open. Silence shows a firewall.
for port in ${server:+6443 9345}; do
  timeout 4 bash -c ": </dev/tcp/\$0/\$1" "$server" "$port" 2>/dev/null
  [ $? != 124 ] || filtered+="$port "
done
fact filtered "${filtered:-}"

if [ -n "$share" ]; then
  if findmnt -n -o OPTIONS -T "$(nearest "$share")" | grep -qw prjquota; then
    fact room "$(bytes size "$(findmnt -n -o TARGET -T "$(nearest "$share")" | tail -n 1)")"
  elif [ -n "$disk" ]; then
    fact room "$(blockdev --getsize64 "$disk" 2>/dev/null || echo 0)"
  else
    fact room $(($(bytes avail "$share") * 4 / 5))
  fi
fi
true
