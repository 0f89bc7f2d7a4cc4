# shellcheck shell=bash
# On the backup host: installs copy.sh, and a service that runs it over and over.
declare source user port host_key private_key program action offline
declare -a command

etc=/etc/olympiad/backup
service=olympiad-copy.service
unit_file=/etc/systemd/system/$service

# Another key means another event, whose copy would keep this one's from being made.
set_aside_another_events_copy() {
  [[ $action = pull-what-fits && -d ${command[1]}/copies && -e $etc/key ]] || return 0
  [ "$(cat $etc/key)" != "${private_key%$'\n'}" ] || return 0
  retire $service
  mv "${command[1]}/copies" "${command[1]}/earlier-$(date +%s)"
}

configure_ssh() {
  put $etc/key "$private_key" 600
  put $etc/known_hosts "share $host_key"
  put $etc/ssh_config "HostName $source
Port $port
User $user
IdentityFile $etc/key
IdentitiesOnly yes
HostKeyAlias share
UserKnownHostsFile $etc/known_hosts
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
CheckHostIP no
UpdateHostKeys no
BatchMode yes
ConnectTimeout 10
ServerAliveInterval 5"
}

install_service() {
  step "starting $service"
  local before
  before=$(cat $unit_file 2>/dev/null || true)
  put $unit_file "[Unit]
Description=The second copy of an olympiad's share
RequiresMountsFor=${command[1]}
StartLimitIntervalSec=0

[Service]
ExecStart=${command[*]} $action
Restart=always
RestartSec=15
Nice=10
IOSchedulingClass=best-effort
IOSchedulingPriority=7

[Install]
WantedBy=multi-user.target"
  systemctl daemon-reload
  systemctl -q enable $service
  # Each pass reads its script and its login afresh, so one that is under way may go on.
  [ "$before" = "$(cat $unit_file)" ] || systemctl stop $service
  systemctl start $service
}

take_turn
hold_updates
[ -z "$offline" ] || has rsync || fail "lacks rsync, and a bundle holds no OS packages."
need rsync rsync
need ssh openssh-client openssh-clients
set_aside_another_events_copy
configure_ssh
put "${command[0]}" "$program" 755
step "logging in to $source"
rsync --rsh "ssh -F $etc/ssh_config" share:: >/dev/null ||
  fail "cannot run rsync on $source. It must reach TCP $port there, and that sshd must read" \
    "~$user/.ssh/authorized_keys."
[ -z "$action" ] || install_service
