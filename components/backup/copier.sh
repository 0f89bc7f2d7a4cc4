# shellcheck shell=bash
# On the backup host: installs copy.sh, and a service that runs it over and over.
declare source user port host_key private_key program
declare -a command

etc=/etc/olympiad/backup
service=olympiad-copy.service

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
  put "${command[0]}" "$program" 755
  put /etc/systemd/system/$service "[Unit]
Description=The second copy of an olympiad's share
RequiresMountsFor=${command[1]}
StartLimitIntervalSec=0

[Service]
ExecStart=${command[*]} pull
Restart=always
RestartSec=15
Nice=10

[Install]
WantedBy=multi-user.target"
  systemctl daemon-reload
  systemctl -q enable $service
  systemctl restart $service
}

take_turn
hold_updates
need rsync rsync
need ssh openssh-client openssh-clients
configure_ssh
step "logging in to $source"
rsync --rsh "ssh -F $etc/ssh_config" share:: >/dev/null ||
  fail "cannot run rsync on $source. It must reach TCP $port there, and that sshd must read" \
    "~$user/.ssh/authorized_keys."
install_service
