# shellcheck shell=bash
# Has RKE2 run with these settings. It restarts only if they, or its version, have changed.
declare host identity node role version founder
declare -a peers # The other servers.
declare -A files manifests

unit=rke2-$role
etc=/etc/rancher/rke2
data=/var/lib/rancher/rke2
kubeconfig=$([ "$role" = server ] && echo $etc/rke2.yaml || echo $data/agent/kubelet.kubeconfig)
began=$(date +%s)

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
  local address
  read -r address _ <<<"$(getent ahostsv4 "$host" | grep -v '^127\.')"
  if [ -n "$address" ] && [ -n "$(ip -o address show to "$address")" ]; then
    put $etc/config.yaml.d/50-address.yaml "node-ip: $address"
  fi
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

take_turn
choose_a_server
configure
wanted=$({ echo "$version" && cat "${!files[@]}" | sort; } | sha256sum)
if [ "$(cat $etc/olympiad-applied 2>/dev/null)" != "$wanted" ] ||
  ! systemctl -q is-active "$unit" || forgotten; then
  restart
fi
await_health
put $etc/olympiad-applied "$wanted"
