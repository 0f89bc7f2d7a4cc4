"""Programs from the host's own distribution, unpacked and never installed."""

import os
import platform
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from olympiad.lab.commands import run
from olympiad.lab.supplies import pins


def unpack(packages: Sequence[str], root: Path, release: str = "") -> None:
    """Unpack packages of the host's own release, or else of that release of Debian."""
    script = str(files(__package__) / "unpack-debs.sh")
    run("bash", script, root, *packages, env=os.environ | {"RELEASE": release})


def node_programs(root: Path) -> None:
    unpack(pins.NODE_PACKAGES, root)
    codename = platform.freedesktop_os_release().get("VERSION_CODENAME", "")
    if newer := pins.CONTAINERD_FROM.get(codename):
        unpack(["containerd"], root, newer)
    for family in ("iptables", "ip6tables"):  # What installing would have linked.
        for name in (family, f"{family}-save", f"{family}-restore"):
            (root / "usr/sbin" / name).symlink_to("xtables-nft-multi")


def environment(root: Path, first: str = "") -> dict[str, str]:
    """The environment in which the programs unpacked in `root` run. The folders in `first` come
    before them on PATH.
    """
    libraries = root / "usr/lib/x86_64-linux-gnu"
    path = (first, f"{root}/usr/sbin", f"{root}/usr/bin", "/usr/sbin", "/sbin", os.defpath)
    return {
        "PATH": os.pathsep.join(filter(None, path)),
        "LD_LIBRARY_PATH": str(libraries),
        "XTABLES_LIBDIR": str(libraries / "xtables"),
    }
