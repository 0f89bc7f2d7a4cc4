# shellcheck shell=bash
# Installs olympiad-firewall.sh as a service, and has it apply these settings. RKE2 is not touched.
declare program text pods services
declare -a hosts admitted ports

folder=/etc/olympiad/firewall
unit=/etc/systemd/system/olympiad-firewall.service

evidence() {
  journalctl -q -u olympiad-firewall -n 4 -o cat --no-pager
}

# Names are looked up now, because the rules must not wait for DNS at a boot. A name that this host
# does not know loses nothing: each host has also reported its own addresses.
addresses() {
  local each
  for each in "${hosts[@]}"; do
    timeout 5 getent ahostsv4 "$each" | cut -d' ' -f1 &
  done
  printf '%s\n' "${admitted[@]}"
  wait
}

installed() {
  cat "$program" $unit $folder/{hosts,ports,networks} 2>/dev/null || true
}

take_turn
step "closing the cluster's ports"
before=$(installed)
put "$program" "$text" 755
put $folder/hosts "$(addresses | grep -v '^127\.' | sort -u)"
put $folder/ports "$(printf '%s\n' "${ports[@]}")"
put $folder/networks "$pods $services"
put $unit "[Unit]
Description=Closes the cluster's ports to all but its own hosts
After=iptables.service ip6tables.service netfilter-persistent.service nftables.service
Before=rke2-agent.service rke2-server.service
StartLimitIntervalSec=0

[Service]
ExecStartPre=$program apply
ExecStart=$program follow
Restart=always
RestartSec=5

[Install]
WantedBy=multi-user.target"
if [ "$(installed)" != "$before" ] || ! "$program" check 2>/dev/null; then
  systemctl daemon-reload
  systemctl -q enable olympiad-firewall
  systemctl restart olympiad-firewall # The old rules hold until the new ones replace them.
fi
