"""Everything that the lab runs, fetched or built side by side, once."""

import inspect
import platform
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from olympiad.downloads import conda
from olympiad.downloads.pulumi_cli import stock_pulumi
from olympiad.downloads.shelf import Item, Shelf, open_shelf
from olympiad.lab.supplies import debian, golang, images, pins


@dataclass(frozen=True)
class Supplies:
    programs: tuple[Path, ...]
    """Folders to put on PATH."""
    provider: Path
    debian: Path
    images: Path


def gather(console: Console) -> Supplies:
    with open_shelf(console) as shelf, TemporaryDirectory(dir=shelf.folder) as scratch:
        try:
            return _gather(shelf, Path(scratch))
        finally:
            shelf.threads.shutdown()  # Before their scratch folder goes.


def _gather(shelf: Shelf, scratch: Path) -> Supplies:
    def from_conda(name: str, label: str, specs: tuple[str, ...]) -> Item:
        return shelf.stock(name, label, specs, lambda to: conda.install(specs, to, scratch / name))

    release = platform.freedesktop_os_release()["PRETTY_NAME"]

    cluster = from_conda("cluster", "Kubernetes, etcd, Traefik and CoreDNS", pins.CLUSTER)
    pulumi = stock_pulumi(shelf)
    go = from_conda("go", "Go", pins.GO)
    node = shelf.stock(
        "node", "containerd and iptables", (release, pins.NODE_PACKAGES), debian.node_programs
    )
    store = shelf.stock(
        "images",
        "the JupyterLab and Traefik images",
        (release, pins.IMAGE_PACKAGES, pins.SEAT, pins.CLUSTER, inspect.getsource(images)),
        lambda to: images.store(to, cluster, node, scratch / "images"),
    )
    enforcer = shelf.stock(
        "enforcer",
        "kube-router (minutes to build)",
        golang.recipe("enforcer"),
        lambda to: golang.enforcer(to, go.wait(), scratch),
    )
    provider = shelf.stock(
        "provider",
        "Pulumi's Kubernetes provider (minutes to build, if it cannot be downloaded)",
        golang.recipe("provider"),
        lambda to: golang.provider(to, pulumi.wait(), go.wait(), scratch),
    )
    return Supplies(
        programs=(cluster.wait() / "bin", pulumi.wait() / "bin", enforcer.wait()),
        provider=provider.wait(),
        debian=node.wait(),
        images=store.wait(),
    )
