#!/bin/bash
# usage: olympiad-firewall apply | follow | check | remove
# Keeps the cluster's ports, and the pods' network, closed to all but the cluster's own hosts.
#
# The rules are in the table `mangle`. Calico and kube-proxy put their own first in `filter`, but a
# packet must pass both tables, so neither can open what is closed here.
set -euo pipefail
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

folder=/etc/olympiad/firewall # `up` writes all of its files but `nodes`.
rke2=/var/lib/rancher/rke2
programs=(iptables)
[ ! -e /proc/net/if_inet6 ] || programs+=(ip6tables)

# usage: rules PROGRAM
# The cluster has no IPv6, so over that only the host itself is admitted.
rules() {
  local protocol port pods services
  echo '*mangle'
  printf ':OLYMPIAD-%s - [0:0]\n' INPUT FORWARD ADMIT
  # An answer to this host, or to one of its pods, may come to any port.
  printf -- '-A OLYMPIAD-%s -m conntrack --ctdir REPLY -j RETURN\n' INPUT FORWARD
  while read -r protocol port; do
    echo "-A OLYMPIAD-INPUT -p $protocol --dport $port -j OLYMPIAD-ADMIT"
  done <$folder/ports
  echo '-A OLYMPIAD-ADMIT -i lo -j RETURN'
  if [ "$1" = iptables ]; then
    # A node is a router, so a laptop could name it as the gateway to pods and Services.
    read -r pods services <$folder/networks
    printf -- '-A OLYMPIAD-FORWARD -m conntrack --ctorigdst %s -j OLYMPIAD-ADMIT\n' "$pods" "$services"
    # Canal would pass on what claims to come from a pod under this node's own address.
    echo "-A OLYMPIAD-FORWARD -s $pods -j OLYMPIAD-ADMIT"
    # Pods are known by their interface, since anyone can write a pod's address on a packet.
    printf -- '-A OLYMPIAD-ADMIT -i %s -j RETURN\n' cali+ flannel.1
    sort -u $folder/hosts $folder/nodes | sed -En 's|^[0-9./]+$|-A OLYMPIAD-ADMIT -s & -j RETURN|p'
  fi
  echo '-A OLYMPIAD-ADMIT -j DROP'
  echo COMMIT
}

# The chains are replaced in one step, so no packet meets half of the rules.
apply() {
  local program chain
  touch $folder/nodes
  for program in "${programs[@]}"; do
    rules "$program" | "$program-restore" --wait --noflush
    for chain in INPUT FORWARD; do
      "$program" -w -t mangle -C $chain -j OLYMPIAD-$chain 2>/dev/null ||
        "$program" -w -t mangle -I $chain -j OLYMPIAD-$chain
    done
  done
}

# Writes the addresses of the cluster's nodes to `nodes`, which stays as it is if no server answers.
# Of a worker's logins, kube-proxy's is the one that may list nodes.
learn_the_nodes() {
  local own='{.status.addresses[?(@.type=="InternalIP")].address}' found
  local tunnel='{.metadata.annotations.flannel\.alpha\.coreos\.com/public-ip}'
  found=$($rke2/bin/kubectl --kubeconfig $rke2/agent/kubeproxy.kubeconfig --request-timeout 20s \
    --cache-dir /run/olympiad-firewall get nodes -o "jsonpath={range .items[*]}$own $tunnel {end}" \
    2>/dev/null | tr ' ' '\n' | grep -Ex '[0-9]+(\.[0-9]+){3}' | sort -u) || return 0
  [ "$found" != "$(cat $folder/nodes)" ] || return 0
  echo "$found" >$folder/nodes.new
  sync $folder/nodes.new
  mv $folder/nodes.new $folder/nodes
}

# A host that was off while `up` added a worker thus admits it by itself, and rules that something
# has flushed come back. A larger cluster is asked less often.
follow() {
  while :; do
    learn_the_nodes
    apply
    sleep $((10 + $(wc -l <$folder/nodes)))
  done
}

check() {
  local program chain
  for program in "${programs[@]}"; do
    "$program" -w -t mangle -C OLYMPIAD-ADMIT -j DROP
    for chain in INPUT FORWARD; do "$program" -w -t mangle -C $chain -j OLYMPIAD-$chain; done
  done
  systemctl -q is-enabled olympiad-firewall
  systemctl -q is-active olympiad-firewall
}

remove() {
  local program chain unit=/etc/systemd/system/olympiad-firewall.service
  [ ! -e $unit ] || systemctl -q disable --now olympiad-firewall
  for program in "${programs[@]}"; do
    for chain in INPUT FORWARD; do
      while "$program" -w -t mangle -D $chain -j OLYMPIAD-$chain 2>/dev/null; do :; done
    done
    for chain in OLYMPIAD-{INPUT,FORWARD,ADMIT}; do
      "$program" -w -t mangle -S "$chain" &>/dev/null || continue
      "$program" -w -t mangle -F "$chain"
      "$program" -w -t mangle -X "$chain"
    done
  done
  rm -rf $folder $unit "$0"
}

case ${1:-} in
apply) apply ;;
follow) follow ;;
check) check ;;
remove) remove ;;
*) echo "usage: olympiad-firewall apply | follow | check | remove" >&2 && exit 2 ;;
esac
