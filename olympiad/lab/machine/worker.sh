#!/bin/bash
# usage: worker.sh NUMBER
# One node, in namespaces of its own. Takes LAB_CGROUP, LAB_DEBIAN, LAB_IMAGES, LAB_WORKERS, and what
# slices.sh takes.
here=$(dirname "$0")
# shellcheck source=olympiad/lab/machine/common.sh
. "$here/common.sh"

number=$1
name=worker-$number
address=10.40.0.$((10 + number))

filesystems() {
  mount -t tmpfs tmpfs /run
  for folder in lib log; do
    mkdir -p "$name/$folder"
    mount --bind "$name/$folder" "/var/$folder"
  done
  # The kubelet sets these for the whole machine. It gets files of its own to set instead.
  for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops \
    kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
    cat "/proc/sys/$setting" >"/run/${setting##*/}"
    mount --bind "/run/${setting##*/}" "/proc/sys/$setting"
  done
}

# Layers never change, so all workers share one copy, on disk and in memory. The indexes do.
images() {
  local store=$name/lib/containerd layers=io.containerd.snapshotter.v1.overlayfs/snapshots
  mkdir -p "$store/$layers"
  cp --archive --link "$LAB_IMAGES"/io.containerd.content.* "$store"
  ln -s "$LAB_IMAGES/$layers"/* "$store/$layers"
  for index in "$LAB_IMAGES"/*/*.db; do
    install -D -m 600 "$index" "$store/${index#"$LAB_IMAGES"/}"
  done
}

network() {
  echo "$name" >/proc/sys/kernel/hostname
  echo 1 >/proc/sys/net/ipv4/ip_forward
  echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables # Policies hold within a worker too.
  ip link set lo up
  ip link set eth0 up
  ip address add "$address/24" dev eth0
  ip route add default via "$control"
  for other in $(seq "$LAB_WORKERS"); do
    [ "$other" = "$number" ] || ip route add "10.42.$other.0/24" via "10.40.0.$((10 + other))"
  done
  mkdir -p /run/cni/conf
  ln -s "$LAB_DEBIAN/usr/lib/cni" /run/cni/bin
}

pod_network() {
  cat >/run/cni/conf/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [
  {"type": "bridge", "isDefaultGateway": true,
   "ipam": {"type": "host-local", "subnet": "10.42.$number.0/24"}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
END
}

filesystems
images
network
mkdir /run/cdi # containerd watches it from its start.
daemon "$name-containerd" containerd --config "$here/containerd.toml"
daemon "$name-slices" bash "$here/slices.sh" "$number"
await ctr version
await test -e api-answers
daemon "$name-kubelet" kubelet --config "$here/kubelet.yaml" --kubeconfig "$name.conf" \
  --node-ip "$address" --client-ca-file pki/ca.crt --cgroup-root "/$LAB_CGROUP/$name"
# A kubelet reports every 10 s, but at once on becoming ready. So the slices come before that.
await grep -q 'mig-1g.*mig-2g' /var/lib/kubelet/device-plugins/kubelet_internal_checkpoint
pod_network
await kubectl --kubeconfig admin.conf wait --for=create "node/$name"
# Both zeroes leave the host's own settings alone.
daemon "$name-kube-proxy" kube-proxy --kubeconfig admin.conf --cluster-cidr 10.42.0.0/16 \
  --oom-score-adj 0 --conntrack-max-per-core 0
daemon "$name-kube-router" kube-router --kubeconfig admin.conf --hostname-override "$name" \
  --run-firewall --run-router=false --run-service-proxy=false --enable-cni=false \
  --service-cluster-ip-range 10.43.0.0/16
wait
