#!/bin/bash
# usage: slices.sh NUMBER
# Does on a worker what the GPU Operator would: it puts the driver in place, has nvidia-ctk describe
# the slices to containerd, and keeps a device plugin running. Takes LAB_SLICES, and LAB_CARDS
# (the number of cards in a worker).
here=$(dirname "$0")
# shellcheck source=olympiad/lab/machine/common.sh
. "$here/common.sh"

name=worker-$1
first_card=$((40 * ($1 - 1)))
driver=/run/nvidia/driver
export LAB_DEV=$driver/dev

# Each is /dev/null under another name. NVIDIA's own numbers would open a real card, if the host
# has one.
node() {
  mknod -m 666 "$LAB_DEV/$1" c 1 3
}

# usage: capability NAME NUMBER
capability() {
  node "nvidia-caps/nvidia-cap$2"
  echo "$1 $2" >>/proc/driver/nvidia-caps/mig-minors
}

# The numbers are those that supplies/driver/cards.c expects.
cards() {
  local card slice cap
  mount -t tmpfs tmpfs /proc/driver
  mkdir -p "$LAB_DEV/nvidia-caps" /proc/driver/nvidia-caps
  node nvidiactl
  node nvidia-uvm
  capability monitor 2
  for ((card = first_card; card < first_card + LAB_CARDS; card++)); do
    node "nvidia$card"
    for slice in 0 1 2 3; do
      cap=$((3 + 2 * (4 * card + slice)))
      capability "gpu$card/gi$slice/access" $cap
      capability "gpu$card/gi$slice/ci0/access" $((cap + 1))
    done
  done
}

mkdir -p /run/nvidia
cp -r "$LAB_SLICES/driver" $driver
cards
export LD_LIBRARY_PATH=$driver/usr/lib/x86_64-linux-gnu
"$LAB_SLICES/nvidia-ctk" cdi generate --mode nvml --driver-root $driver \
  --device-name-strategy uuid --nvidia-cdi-hook-path "$LAB_SLICES/nvidia-ctk" \
  --output /run/cdi/nvidia.json

# It is started again whenever it ends, unless a drill holds it back with that file.
await test -S /var/lib/kubelet/device-plugins/kubelet.sock
while await test ! -e "$name/no-plugin"; do
  $driver/usr/bin/nvidia-smi -L | "$LAB_SLICES/device-plugin" "$name" || sleep 0.2
done
