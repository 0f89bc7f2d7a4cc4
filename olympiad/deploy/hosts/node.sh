# shellcheck shell=bash
# What both the doctor and the setup scripts ask about a node. Each function prints nothing if there
# is no answer, and changes nothing.
declare host

word_after() {
  sed -En "s/^(.* )?$1 ([^ ]+).*/\2/p"
}

# usage: ipv4_of HOST
ipv4_of() {
  { getent ahostsv4 "$1" || true; } | sed -En '/^127\./d; s/ .*//p' | sed -n 1p
}

# The address that the stack file gives this host, if one of its interfaces has it.
own_address() {
  local address
  address=$(ipv4_of "$host")
  if [ -n "$address" ] && [ -n "$(ip -o address show to "$address")" ]; then echo "$address"; fi
}

# usage: route_to HOST dev|src
route_to() {
  { ip -4 -o route get "$(ipv4_of "$1")" 2>/dev/null || true; } | word_after "$2"
}

# usage: addresses_of INTERFACE
addresses_of() {
  { ip -4 -o address show dev "$1" 2>/dev/null || true; } | word_after inet | cut -d/ -f1
}

default_interface() {
  ip -4 -o route show default | word_after dev | sed -n 1p
}

# The package to install. RHEL 10 and its kin keep modules that Canal and kube-proxy need in one that
# their images lack.
missing_kernel_modules() {
  if has dnf && ! modprobe -qna br_netfilter ip_set nft_compat xt_conntrack; then
    echo "kernel-modules-extra-$(uname -r)"
  fi
}
