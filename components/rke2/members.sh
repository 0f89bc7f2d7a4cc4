# shellcheck shell=bash
# On a server: labels these nodes, then drains and deletes those that are no longer among them.
# It needs nothing of a node that leaves, which may be dead.
declare -A labels first_labels

kubectl() {
  /var/lib/rancher/rke2/bin/kubectl --kubeconfig /etc/rancher/rke2/rke2.yaml "$@"
}

remove() {
  step "draining $1"
  kubectl cordon "$1"
  if [ "$(kubectl get node "$1" -o 'jsonpath={.status.conditions[?(@.type=="Ready")].status}')" = True ]; then
    kubectl drain "$1" --ignore-daemonsets --delete-emptydir-data --force --timeout 60s || true
  fi
  kubectl delete node "$1" --timeout 120s
  # A seat starts elsewhere only once its pod is gone, and a dead node never says that it is.
  kubectl delete pods --all-namespaces --field-selector "spec.nodeName=$1" --force --wait=false 2>/dev/null
}

take_turn
step "waiting for Traefik's custom resources, which RKE2 installs by itself"
until kubectl get crd middlewares.traefik.io &>/dev/null; do sleep 2; done
step "labelling the nodes"
members=$(kubectl get nodes --selector olympiad/member -o 'jsonpath={.items[*].metadata.name}')
for node in "${!labels[@]}"; do
  read -ra words <<<"${labels[$node]}"
  # A member's cards may be in use. cluster/recutting.py changes their layout.
  if [[ -n ${first_labels[$node]-} && " $members " != *" $node "* ]]; then
    words+=("${first_labels[$node]}")
  fi
  kubectl label node "$node" --overwrite olympiad/member=true "${words[@]}" >/dev/null
done
for node in $members; do
  [ -n "${labels[$node]+listed}" ] || remove "$node" >&2
done
