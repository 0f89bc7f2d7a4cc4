# shellcheck shell=bash
# What every script on a host starts with. Its values are assigned above, and it runs as root.
set -euo pipefail
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
umask 022
declare host proxy
doing="starting"

step() {
  doing=$1
  echo "$host: $doing" >&2
}

# The log lines that explain a failure. A script may define its own.
evidence() { :; }

fail() {
  trap - EXIT TERM
  echo "$host: $*" >&2
  evidence >&2 || true
  exit 1
}
trap '[ $? = 0 ] || fail "failed while $doing"' EXIT
trap 'fail "ran out of time while $doing"' TERM

# An interrupted run's script may still be at work.
take_turn() {
  doing="waiting for an earlier run to end"
  exec 9>/run/olympiad.lock
  flock 9
}

has() {
  command -v "$1" >/dev/null
}

# usage: put PATH TEXT [MODE]
# The file is whole or untouched, and is not rewritten if it is right.
put() {
  [ "$(cat "$1" 2>/dev/null)" != "${2%$'\n'}" ] || return 0
  mkdir -p "${1%/*}"
  (umask 077 && printf '%s\n' "${2%$'\n'}" >"$1.new")
  chmod "${3:-644}" "$1.new"
  sync "$1.new"
  mv "$1.new" "$1"
}

online() {
  env ${proxy:+"http_proxy=$proxy" "https_proxy=$proxy" "no_proxy=${no_proxy:-}"} "$@"
}

# usage: need PROGRAM DEBIAN_PACKAGE [RHEL_PACKAGE]
need() {
  ! has "$1" || return 0
  step "installing the package that holds $1"
  if has apt-get; then
    online apt-get -qq update >&2 || true # If it matters, the next command says so.
    DEBIAN_FRONTEND=noninteractive online apt-get -qq -o DPkg::Lock::Timeout=600 install "$2" >&2
  else
    online dnf -qy install "${3:-$2}" >&2
  fi
}

# usage: retire UNIT...
retire() {
  for unit; do
    if systemctl -q is-enabled "$unit" 2>/dev/null || systemctl -q is-active "$unit"; then
      systemctl -q disable --now "$unit"
    fi
  done
}

# An update in mid-round can restart services, or part NVIDIA's driver from its libraries.
hold_updates() {
  step "turning off automatic updates"
  retire apt-daily.timer apt-daily-upgrade.timer unattended-upgrades.service \
    dnf-automatic.timer dnf-automatic-install.timer dnf5-automatic.timer
}
