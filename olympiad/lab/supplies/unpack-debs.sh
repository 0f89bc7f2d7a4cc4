#!/bin/bash
# usage: unpack-debs.sh ROOT PACKAGE...
# Unpacks the packages into ROOT, with whatever they need that the host lacks. Nothing is
# installed, so no service starts and the host's own package lists stay as they are.
# With RELEASE set, the packages alone are taken from that release of Debian, on the host's mirror.
set -euo pipefail

root=$1
shift
apt=$root/.apt
mkdir -p "$apt/lists/partial" "$apt/archives/partial"
private=(-o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o APT::Sandbox::User=root
  -o Debug::NoLocking=1)

if [ -n "${RELEASE:-}" ]; then
  # shellcheck disable=SC2016 # apt fills it in.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Component: main" \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages]" \
    "$mirror $RELEASE main" >"$apt/sources.list"
  private+=(-o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-)
  apt-get "${private[@]}" update
  (cd "$apt/archives" && apt-get "${private[@]}" download "${@/%//$RELEASE}")
else
  # Some unrelated source may be broken. If it matters, the next command says so.
  apt-get "${private[@]}" update || true
  apt-get "${private[@]}" install --yes --download-only --reinstall --no-install-recommends "$@"
fi

for folder in bin sbin lib lib64; do # Releases differ in which of the two a package uses.
  mkdir -p "$root/usr/$folder"
  ln -sfn "usr/$folder" "$root/$folder"
done
for package in "$apt"/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
done
rm -rf "$apt" "$root"/usr/share/{doc,man}
