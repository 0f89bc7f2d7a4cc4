# shellcheck shell=bash
# Has RKE2 run with these settings. It restarts only if they, or its version, have changed.
declare identity node role version founder interface firewall
declare -a peers # The other servers.
declare -A files manifests

unit=rke2-$role
etc=/etc/rancher/rke2
data=/var/lib/rancher/rke2
kubeconfig=$([ "$role" = server ] && echo $etc/rke2.yaml || echo $data/agent/kubelet.kubeconfig)
began=$(date +%s)
address=$(own_address)

evidence() {
  local log
  log=$(journalctl -q -u "$unit" --since "@$began" -o cat --no-pager)
  [ -n "$log" ] || return 0
  echo "From \`journalctl -u $unit\`:"
  { grep -E 'level=(fatal|error)' <<<"$log" || echo "$log"; } |
    sed -E 's/^time="[^"]*" //; s/[0-9a-f]{64}/(redacted)/g' | uniq | tail -n 8
}

kubectl() {
  $data/bin/kubectl --kubeconfig "$kubeconfig" --request-timeout 10s "$@"
}

# Decided once, from what is running. A first server that was wiped must not found a second
# cluster, and reordering the servers must restart nothing.
choose_a_server() {
  [ ! -e $etc/olympiad-applied ] || return 0
  step "looking for a server that answers on port 9345"
  while :; do
    for peer in "${peers[@]}"; do
      if curl -fsk --noproxy '*' --max-time 5 -o /dev/null "https://$peer:9345/ping"; then
        put $etc/config.yaml.d/50-server.yaml "server: https://$peer:9345"
        return
      fi
    done
    [ "$founder" = no ] || return 0
    sleep 2
  done
}

configure() {
  put $etc/olympiad-identity "$identity"
  for path in "${!files[@]}"; do put "$path" "${files[$path]}" 600; done
  for path in "${!manifests[@]}"; do put "$path" "${manifests[$path]}" 600; done

  # On a machine with several networks, the node is on the one that the stack file names.
  [ -z "$address" ] || put $etc/config.yaml.d/50-address.yaml "node-ip: $address"
  if has rpm && rpm -q --quiet rke2-selinux; then
    put $etc/config.yaml.d/50-selinux.yaml "selinux: true"
  fi
}

# Containers go on running meanwhile.
restart() {
  step "starting RKE2 $version"
  rm -f $etc/olympiad-applied
  tar -xzf "/var/lib/olympiad/$version/rke2.linux-amd64.tar.gz" -C /usr/local --no-same-owner
  cp "/usr/local/lib/systemd/system/$unit.service" /etc/systemd/system/
  if has restorecon; then restorecon -Ri /usr/local/bin /etc/systemd/system/rke2* $data; fi
  systemctl daemon-reload
  systemctl -q enable "$unit"
  systemctl stop "$unit"
  systemctl start --no-block "$unit" # A join that fails would block it for ever.
}

# A kubelet registers only as it starts, so a worker that was removed needs a restart to return.
forgotten() {
  [[ $(kubectl get node "$node" 2>&1) == *NotFound* ]]
}

await_health() {
  step "waiting for RKE2 to join the cluster"
  local restarts
  restarts=$(systemctl show --value -p NRestarts "$unit")
  until systemctl -q is-active "$unit" && kubectl get node "$node" &>/dev/null &&
    kubectl get --raw /readyz &>/dev/null; do
    (($(systemctl show --value -p NRestarts "$unit") < restarts + 4)) || fail "RKE2 keeps stopping."
    sleep 1
  done
}

# Left alone, Canal's Flannel makes its tunnels on the default route's interface, which may not reach
# the other nodes. It reads this annotation as it starts, so one that chose otherwise starts again.
pin_the_tunnels() {
  step "telling Canal this node's address"
  local prefix=flannel.alpha.coreos.com chosen
  if [ -n "$interface" ] || [ -z "$address" ]; then
    kubectl annotate node "$node" $prefix/node-public-ip- >/dev/null
    return
  fi
  chosen=$(kubectl annotate node "$node" --overwrite "$prefix/node-public-ip=$address" \
    -o "jsonpath={.metadata.annotations.${prefix//./\\.}/public-ip}")
  if [ -n "$chosen" ] && [ "$chosen" != "$address" ]; then
    kubectl delete pods --namespace kube-system --selector k8s-app=canal \
      --field-selector "spec.nodeName=$node" --wait=false >&2
  fi
}

take_turn
"$firewall" check 2>/dev/null ||
  fail "has not closed the cluster's ports. A warning above says why. Mend that, and run this again."
choose_a_server
configure
wanted=$({ echo "$version" && cat "${!files[@]}" | sort; } | sha256sum)
if [ "$(cat $etc/olympiad-applied 2>/dev/null)" != "$wanted" ] ||
  ! systemctl -q is-active "$unit" || forgotten; then
  restart
fi
await_health
put $etc/olympiad-applied "$wanted"
pin_the_tunnels
