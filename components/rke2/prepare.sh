# shellcheck shell=bash
# Gets a host ready for RKE2, and RKE2 onto it. Starts nothing, so all hosts do this at once.
# It prints the addresses from which this host will speak to the others.
declare identity version releases nfs_client mounter interface
declare -a servers
declare -a folders # For volumes.
declare -A uploads # From a bundle: where each file goes, by the path at which it arrived.

store=/var/lib/olympiad/$version
tarball=rke2.linux-amd64.tar.gz

refuse_another_clusters_node() {
  local was remedy="Undo that change, or run rke2-uninstall.sh there to start afresh."
  was=$(cat /etc/rancher/rke2/olympiad-identity 2>/dev/null) || true
  if [ -z "$was" ]; then
    if [ -e /etc/rancher/rke2/config.yaml ] || [ -e /etc/rancher/node ]; then
      fail "is in a cluster that this stack did not make. Run rke2-uninstall.sh there to free it."
    fi
  elif [ "${was% *}" != "${identity% *}" ]; then
    fail "is running as '${was% *}', and cannot become '${identity% *}'. $remedy"
  elif [ "$was" != "$identity" ]; then
    fail "was set up with another olympiad:secret, network.pods or network.services. $remedy"
  fi
}

refuse_a_leap() {
  has rke2 || return 0
  local running minors
  read -r _ _ running _ <<<"$(rke2 --version)"
  minors=$(($(cut -d. -f2 <<<"$version") - $(cut -d. -f2 <<<"$running")))
  [ "$minors" = 0 ] || [ "$minors" = 1 ] ||
    fail "runs RKE2 $running. It can go up by one minor version at a time, and not to $version."
}

check_the_host() {
  [ "$(uname -m)" = x86_64 ] || fail "is $(uname -m), and only x86-64 is supported."
  [ "$(stat -fc %T /sys/fs/cgroup)" = cgroup2fs ] ||
    fail "needs cgroup v2. Boot it with systemd.unified_cgroup_hierarchy=1."
  [ -n "$(ip route show default)" ] ||
    fail "has no default route. Add one through the interface that reaches the other nodes."
  [ -z "$interface" ] || ip link show dev "$interface" &>/dev/null ||
    fail "has no interface $interface (cluster.rke2.interface)."
}

clear_the_way() {
  step "preparing the network"
  retire firewalld.service nm-cloud-setup.timer nm-cloud-setup.service
  if has ufw && [ "$(ufw status | head -n 1)" = "Status: active" ]; then ufw disable >&2; fi
  if systemctl -q is-active NetworkManager; then
    put /etc/NetworkManager/conf.d/olympiad.conf "[keyfile]
unmanaged-devices=interface-name:cali*;interface-name:flannel*"
    systemctl reload NetworkManager
  fi
  put /etc/sysctl.d/90-olympiad.conf "fs.inotify.max_user_instances = 8192
fs.inotify.max_user_watches = 524288"
  sysctl -q -p /etc/sysctl.d/90-olympiad.conf
}

# With this setting on, as in Ubuntu 26.04, a container's AppArmor label gets a suffix that
# containerd's profile does not know, and no process in a pod can signal another.
let_processes_signal() {
  local setting=apparmor_restrict_unprivileged_unconfined file=/etc/sysctl.d/90-olympiad-apparmor.conf
  [ -e $file ] || [ "$(cat /proc/sys/kernel/$setting 2>/dev/null)" = 1 ] || return 0
  put $file "kernel.$setting = 0"
  sysctl -q -e -p $file
}

# Without the version, dnf would install the modules of a newer kernel than the one that runs.
install_kernel_modules() {
  local package
  package=$(missing_kernel_modules)
  [ -n "$package" ] || return 0
  step "installing $package"
  online dnf -qy install "$package" >&2 ||
    fail "needs $package. If no repository has it now, run \`dnf install kernel-modules-extra\`" \
      "there, and reboot into the kernel that this brings."
}

# A packet may leave with any address of the node's interface, and not only with the node's own.
report_addresses() {
  local own link
  own=$(own_address)
  link=$(if [ -n "$own" ]; then ip -o address show to "$own" | word_after '[0-9]+:'; fi | sed -n 1p)
  {
    addresses_of "${link:-$(default_interface)}"
    addresses_of "$interface"
    for server in "${servers[@]}"; do route_to "$server" src; done
  } | sed 's/^/address /'
}

# An NFS 4 server tells its clients apart by hostname, which machines cloned from one image share,
# as they may a machine-id. A client that is connected keeps its name, so no mount is disturbed.
name_the_nfs_client() {
  local loaded=/sys/module/nfs/parameters/nfs4_unique_id
  put /etc/modprobe.d/olympiad-nfs.conf "options nfs nfs4_unique_id=$nfs_client"
  [ ! -w $loaded ] || printf %s "$nfs_client" >$loaded
}

install_selinux_policy() {
  if ! has getenforce || [ "$(getenforce)" != Enforcing ] || rpm -q --quiet rke2-selinux; then
    return 0
  fi
  step "installing rke2-selinux, without which SELinux must be set to permissive"
  put /etc/yum.repos.d/olympiad-rke2.repo "[olympiad-rke2-common]
name=RKE2's SELinux policy
baseurl=https://rpm.rancher.io/rke2/stable/common/centos/$(rpm -E %rhel)/noarch
gpgcheck=1
gpgkey=https://rpm.rancher.io/public.key"
  online dnf -qy install rke2-selinux >&2
}

# Under SELinux, no container may use NFS without this.
let_pods_use_nfs() {
  if has getsebool && [[ $(getsebool virt_use_nfs 2>/dev/null) == *off ]]; then
    setsebool -P virt_use_nfs on
  fi
}

# A file is kept where uninstalling RKE2 leaves it, since Pulumi would not send it again.
receive() {
  local arrived checksum
  mkdir -p /var/lib/olympiad/received
  for arrived in "${!uploads[@]}"; do
    local place=${uploads[$arrived]} kept=/var/lib/olympiad/received/${arrived##*/}
    if [ -e "$arrived" ]; then
      step "checking ${place##*/}"
      read -r checksum _ <<<"$(sha256sum "$arrived")"
      [ "$checksum" = "${arrived##*/}" ] ||
        fail "got a damaged ${place##*/}. Run \`olympiad bundle\` to mend the bundle."
      chown root: "$arrived"
      mv "$arrived" "$kept"
    fi
    [ ! -e "$place" ] || continue
    mkdir -p "${place%/*}"
    ln -f "$kept" "$place.part" 2>/dev/null || cp "$kept" "$place.part"
    mv "$place.part" "$place" # RKE2 imports what it sees, so it must not see half.
  done
  # With this file there, RKE2 does not import them all again at every start.
  local cache=/var/lib/rancher/rke2/agent/images/.cache.json
  [ ${#uploads[@]} = 0 ] || [ -e $cache ] || touch $cache
}

download() {
  [ ! -e "$store/$tarball" ] || return 0
  step "downloading RKE2 $version from $releases"
  local from=$releases/${version/+/%2B} sums checksum
  local get=(online curl --fail --silent --show-error --location --retry 2 --connect-timeout 20)
  mkdir -p "$store"
  sums=$("${get[@]}" "$from/sha256sum-amd64.txt")
  "${get[@]}" --output "$store/$tarball.part" "$from/$tarball"
  read -r checksum _ <<<"$(sha256sum "$store/$tarball.part")"
  grep -q "^$checksum .*$tarball\$" <<<"$sums" || fail "downloaded a damaged $tarball. Try again."
  mv "$store/$tarball.part" "$store/$tarball"
}

take_turn
refuse_another_clusters_node
refuse_a_leap
check_the_host
hold_updates
need curl curl
need tar tar
need iptables iptables iptables-nft # Traefik's host ports are made with it.
[ "$mounter" != kubelet ] || need mount.nfs nfs-common nfs-utils
install_kernel_modules
clear_the_way
let_processes_signal
name_the_nfs_client
install_selinux_policy
let_pods_use_nfs
receive
download
for folder in "${folders[@]}"; do mkdir -p "$folder"; done
report_addresses
