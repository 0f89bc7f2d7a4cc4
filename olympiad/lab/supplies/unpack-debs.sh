#!/bin/bash
# usage: unpack-debs.sh ROOT PACKAGE...
# Unpacks the packages into ROOT, with whatever they need that the host lacks. Nothing is
# installed, so no service starts and the host's own package lists stay as they are.
set -euo pipefail

root=$1
shift
apt=$root/.apt
mkdir -p "$apt/lists/partial" "$apt/archives/partial"
private=(-o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o APT::Sandbox::User=root
  -o Debug::NoLocking=1)

# Some unrelated source may be broken. If it matters, the next command says so.
apt-get "${private[@]}" update || true
apt-get "${private[@]}" install --yes --download-only --reinstall --no-install-recommends "$@"

for folder in bin sbin lib lib64; do # Releases differ in which of the two a package uses.
  mkdir -p "$root/usr/$folder"
  ln -s "usr/$folder" "$root/$folder"
done
for package in "$apt"/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
done
rm -rf "$apt" "$root"/usr/share/{doc,man}
