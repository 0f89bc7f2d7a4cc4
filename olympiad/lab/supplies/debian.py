"""Programs from the host's own distribution, unpacked and never installed."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from olympiad.lab.commands import run
from olympiad.lab.supplies import pins


def unpack(packages: Sequence[str], root: Path) -> None:
    run("bash", str(files(__package__) / "unpack-debs.sh"), root, *packages)


def node_programs(root: Path) -> None:
    unpack(pins.NODE_PACKAGES, root)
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
