# shellcheck shell=bash
# Sourced by the launchers, with $root set to the checkout.
: "${root:?}"
venv=$root/.venv

# Under sudo, the checkout stays its owner's.
as_owner() {
  if [ -n "${SUDO_USER:-}" ] && [ ! -O "$root" ]; then
    runuser --user "$SUDO_USER" -- "$@"
  else
    "$@"
  fi
}
[ -O "$root" ] || export PYTHONDONTWRITEBYTECODE=1

can_use_apt() {
  [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null
}

apt_install() {
  echo "Installing $* with apt" >&2
  apt-get update -qq || true # Some unrelated source may be broken.
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

find_python() {
  for python in python3 python3.13 python3.12 python3.11; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
  done
  echo "olympiad: Python 3.11 or later is needed" >&2
  exit 1
}

# Says at once, before anything is downloaded, if the lab cannot run here.
require_lab() {
  find_python
  "$python" -I "$root/olympiad/lab/host.py"
}

make_venv() {
  local wanted
  wanted="$root $(cat "$root/requirements.txt" "$root/pyproject.toml" | cksum)"
  [ "$(cat "$venv/made-for" 2>/dev/null)" != "$wanted" ] || return 0
  find_python
  if ! "$python" -c 'import ensurepip' 2>/dev/null && can_use_apt; then
    apt_install "$python-venv"
  fi
  echo "Installing Python packages into $venv" >&2
  as_owner "$python" -m venv "$venv"
  local pip=(as_owner "$venv/bin/python" -m pip install --quiet --disable-pip-version-check)
  "${pip[@]}" --requirement "$root/requirements.txt" >&2
  "${pip[@]}" --no-deps --editable "$root" >&2
  echo "$wanted" | as_owner tee "$venv/made-for" >/dev/null
}

# What the lab's tests run on the host: a browser, a manual to read in it, and what makes and
# reaches the test hosts.
get_test_programs() {
  local missing=()
  hash certutil mmdebstrap qemu-system-x86_64 ssh rsync mke2fs curl openssl git 2>/dev/null ||
    missing=(libnss3-tools mmdebstrap debian-archive-keyring qemu-system-x86 openssh-client rsync
      e2fsprogs curl openssl git)
  dpkg -s python3-doc >/dev/null 2>&1 || missing+=(python3-doc)
  if grep -q '^ID=debian' /etc/os-release; then
    command -v chromium >/dev/null || missing+=(chromium)
  else # Ubuntu's Chromium is a snap, which cannot read the lab's certificates.
    "$venv/bin/playwright" install --with-deps --only-shell chromium
  fi
  [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
}
