"""Making one machine of the common Debian root."""

import os
import subprocess

from olympiad.deploy.downloads.cache import open_cache
from olympiad.lab.commands import run

HOST_PACKAGES = (
    "ca-certificates,curl,dbus,iproute2,iptables,kmod,linux-image-cloud-amd64,nfs-kernel-server,"
    "openssh-server,procps,python3,python3-yaml,rsync,sudo,systemd-sysv,udev,xfsprogs"
)


def installed(console):
    """A freshly installed Debian, which the test hosts and the emulated machine both run."""

    def install(folder):
        options = ("--mode=root", "--variant=apt", f"--include={HOST_PACKAGES}")
        run("unshare", "--mount", "mmdebstrap", *options, "bookworm", folder / "root")

    with open_cache(console) as cache:
        return cache.stock("debian", "Debian", HOST_PACKAGES, install).wait() / "root"


def new_key(path):
    """Returns its public half."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def personalise(root, public_key):
    """A host key of its own, and the user `organiser` with sudo."""
    files = {
        "etc/hostname": "debian\n",  # As on freshly installed machines, they are all the same.
        "etc/resolv.conf": "nameserver 127.0.0.1\n",
        "etc/ssh/sshd_config.d/test.conf": (
            "AuthorizedKeysFile /etc/ssh/authorized_keys .ssh/authorized_keys\n"
        ),
        "etc/ssh/authorized_keys": public_key,
        "etc/sudoers.d/organiser": "Defaults !fqdn\norganiser ALL=(ALL) NOPASSWD: ALL\n",
        "etc/sysusers.d/organiser.conf": "u organiser 1000 - /home/organiser /bin/bash\n",
        "etc/systemd/system/systemd-sysusers.service.d/1.conf": "[Unit]\nConditionNeedsUpdate=\n",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "home/organiser").mkdir(parents=True)
    os.chown(root / "home/organiser", 1000, 1000)
    for old in root.glob("etc/ssh/ssh_host_ed25519_key*"):
        old.unlink()
    new_key(root / "etc/ssh/ssh_host_ed25519_key")
