#!/bin/bash
# usage: host.sh FOLDER ADDRESS DEBIAN_ROOT CGROUP
# Inside a lab: boots a Debian with systemd and sshd on the lab's network. FOLDER/upper is laid
# over DEBIAN_ROOT, and takes all that the host writes.
set -euo pipefail
folder=$1 address=$2 debian=$3 cgroup=$4
link=host-${address##*.}

if [ $$ != 1 ]; then
  mkdir -p "$cgroup"
  echo $$ >"$cgroup/cgroup.procs"
  ip netns add "$link"
  ip link add "$link" up master switch type veth peer name eth0 netns "$link"
  exec nsenter --net="/run/netns/$link" \
    unshare --mount --uts --ipc --cgroup --pid --fork --kill-child bash "$0" "$@"
fi

ip link set lo up
ip link set eth0 up
ip address add "$address/24" dev eth0
ip route add default via 10.40.0.1

cd "$folder"
mkdir -p work root
mount -t overlay overlay -o "lowerdir=$debian,upperdir=upper,workdir=work" root
cd root
mount -t proc proc proc
# The kernel's settings are the real machine's. The two that a node sets become plain files.
mount --bind -o ro proc/sys proc/sys
for setting in max_user_instances max_user_watches; do
  echo 128 >"../$setting"
  mount --bind "../$setting" "proc/sys/fs/inotify/$setting"
done
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount --bind ../bus sys/bus
# A host that stands for the machine with the share.
[ ! -e ../share ] || mount --mkdir --bind ../share srv/share
mount -t tmpfs -o mode=755 tmpfs dev
for device in null zero full random urandom tty; do cp -a "/dev/$device" dev/; done
pivot_root . mnt
umount --lazy /mnt
exec env -i container=olympiad /usr/bin/setpriv --bounding-set -sys_time,-sys_module,-sys_rawio \
  /lib/systemd/systemd
