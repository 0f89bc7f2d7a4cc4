"""Everything that the lab runs, fetched or built side by side, once."""

import inspect
import platform
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from olympiad.lab.host import cache_folder
from olympiad.lab.supplies import conda, debian, golang, images, pins
from olympiad.lab.supplies.shelf import Item, Shelf


@dataclass(frozen=True)
class Supplies:
    programs: tuple[Path, ...]
    """Folders to put on PATH."""
    provider: Path
    debian: Path
    images: Path


def gather(console: Console) -> Supplies:
    columns = (SpinnerColumn(finished_text="✓"), "{task.description}", TimeElapsedColumn())
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    scratch = Path(mkdtemp(prefix="scratch-", dir=cache))
    try:
        with (
            Progress(*columns, console=console, disable=not console.is_terminal) as progress,
            ThreadPoolExecutor(max_workers=16) as threads,
        ):
            return _gather(Shelf(cache / "supplies", threads, progress), scratch)
    finally:
        shutil.rmtree(scratch)


def _gather(shelf: Shelf, scratch: Path) -> Supplies:
    def from_conda(name: str, label: str, specs: tuple[str, ...]) -> Item:
        return shelf.stock(name, label, specs, lambda to: conda.install(specs, to, scratch / name))

    release = platform.freedesktop_os_release()["PRETTY_NAME"]

    cluster = from_conda("cluster", "Kubernetes, etcd, Traefik and CoreDNS", pins.CLUSTER)
    pulumi = from_conda("pulumi", "Pulumi", pins.PULUMI)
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
