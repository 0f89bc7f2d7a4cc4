#!/bin/bash
# The lab's network and control plane, then its workers.
# Takes LAB_SHARE, LAB_WORKERS (their number), and what worker.sh takes.
here=$(dirname "$0")
# shellcheck source=olympiad/lab/machine/common.sh
. "$here/common.sh"

api=https://$control:6443
pki=$PWD/pki

network() {
  [ -d /proc/sys/net/bridge ] || modprobe br_netfilter
  mount -t tmpfs tmpfs /run
  echo control >/proc/sys/kernel/hostname
  echo 1 >/proc/sys/net/ipv4/ip_forward
  ip link set lo up
  ip link add switch up type bridge
  ip address add "$control/24" dev switch
  ip address add 10.40.1.1/32 dev lo # A machine at the venue that is no part of the cluster.
  ip address add 198.51.100.1/32 dev lo # All the internet that the lab has.
  ip route add default dev switch # kubeadm wants one. It leads nowhere.
}

# usage: kubeconfig FILE USER [GROUP]
kubeconfig() {
  kubeadm kubeconfig user --config kubeadm.yaml --client-name "$2" ${3:+--org "$3"} >"$1"
}

credentials() {
  cat >kubeadm.yaml <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: $control}
nodeRegistration: {criSocket: "unix:///run/none.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version -o short | cut -d- -f1)
certificatesDir: "$pki"
clusterName: lab
encryptionAlgorithm: ECDSA-P256
apiServer: {certSANs: [127.0.0.1]}
networking: {serviceSubnet: 10.43.0.0/16}
END
  kubeadm init phase certs all --config kubeadm.yaml
  kubeconfig admin.conf admin system:masters
}

# Traefik waits for all of its kinds to exist. These have no schema.
traefik_kinds() {
  local kind plural
  for kind in IngressRoute{,TCP,UDP} Middleware{,TCP} ServersTransport{,TCP} TLS{Option,Store} \
    TraefikService; do
    plural=${kind,,}s
    cat <<END
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $plural.traefik.io}
spec:
  group: traefik.io
  names: {kind: $kind, plural: $plural}
  scope: Namespaced
  versions:
    - {name: v1alpha1, served: true, storage: true,
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
END
  done
}

# usage: again COMMAND...
again() {
  until "$@"; do sleep 1; done
}

control_plane() {
  daemon etcd etcd --data-dir etcd
  daemon kube-apiserver kube-apiserver \
    --advertise-address "$control" --etcd-servers http://127.0.0.1:2379 \
    --service-cluster-ip-range 10.43.0.0/16 --allow-privileged \
    --authorization-mode Node,RBAC --client-ca-file "$pki/ca.crt" \
    --tls-cert-file "$pki/apiserver.crt" --tls-private-key-file "$pki/apiserver.key" \
    --kubelet-client-certificate "$pki/apiserver-kubelet-client.crt" \
    --kubelet-client-key "$pki/apiserver-kubelet-client.key" \
    --kubelet-preferred-address-types InternalIP --service-account-issuer "$api" \
    --service-account-key-file "$pki/sa.pub" --service-account-signing-key-file "$pki/sa.key"
  await kubectl --kubeconfig admin.conf get --raw /readyz
  touch api-answers
  local client=(--kubeconfig admin.conf --secure-port 0)
  # A pod that could not be placed is tried again unprompted, by default after 5 minutes.
  daemon kube-scheduler kube-scheduler "${client[@]}" --leader-elect=false \
    --pod-max-in-unschedulable-pods-duration 30s
  # As in any cluster, it ends when it loses the API server, and so forgets who was silent.
  # A claim that misses its volume is tried again at the next sync, by default in 15 s.
  daemon kube-controller-manager again kube-controller-manager "${client[@]}" \
    --pvclaimbinder-sync-period 2s \
    --root-ca-file "$pki/ca.crt" --service-account-private-key-file "$pki/sa.key"
  traefik_kinds | kubectl --kubeconfig admin.conf create --validate=false -f -
  kubectl --kubeconfig admin.conf create --validate=false -f "$here/addons.yaml"
}

# usage: worker NUMBER
worker() {
  local name=worker-$1 address=10.40.0.$((10 + $1))
  kubeconfig "$name.conf" "system:node:$name" system:nodes
  ip netns add "$name"
  ip link add "$name" up master switch type veth peer name eth0 netns "$name"
  ip route add "10.42.$1.0/24" via "$address"
  daemon "$name" nsenter --net="/run/netns/$name" \
    unshare --mount --propagation slave --uts --pid --fork --kill-child --mount-proc \
    bash "$here/worker.sh" "$1"
}

network
credentials
# What is later mounted in the share reaches every worker, as on a network filesystem.
mount --bind --make-shared "$LAB_SHARE" "$LAB_SHARE"
for number in $(seq "$LAB_WORKERS"); do worker "$number"; done
control_plane
touch booted
wait
