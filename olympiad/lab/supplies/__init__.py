"""Everything that the lab runs, fetched or built side by side, once."""

import inspect
import platform
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from olympiad.deploy.downloads import conda
from olympiad.deploy.downloads.cache import DownloadCache, Item, open_cache
from olympiad.deploy.downloads.pulumi_cli import stock_pulumi
from olympiad.lab.supplies import debian, golang, images, pins, slices


@dataclass(frozen=True)
class Supplies:
    programs: tuple[Path, ...]
    """Folders to put on PATH."""
    provider: Path
    debian: Path
    images: Path
    slices: Path


def gather(console: Console) -> Supplies:
    with open_cache(console) as cache, TemporaryDirectory(dir=cache.folder) as scratch:
        try:
            return _gather(cache, Path(scratch))
        finally:
            cache.threads.shutdown()  # Wait for the threads before their scratch folder is deleted.


def _gather(cache: DownloadCache, scratch: Path) -> Supplies:
    def from_conda(name: str, label: str, specs: tuple[str, ...]) -> Item:
        return cache.stock(name, label, specs, lambda to: conda.install(specs, to, scratch / name))

    release = platform.freedesktop_os_release()["PRETTY_NAME"]

    cluster = from_conda("cluster", "Kubernetes, etcd, Traefik and CoreDNS", pins.CLUSTER)
    pulumi = stock_pulumi(cache)
    go = from_conda("go", "Go", pins.GO)
    packages = (release, pins.NODE_PACKAGES, pins.CONTAINERD_FROM)
    node = cache.stock("node", "containerd and iptables", packages, debian.node_programs)
    store = cache.stock(
        "images",
        "the JupyterLab and Traefik images",
        (release, pins.IMAGE_PACKAGES, pins.SEAT, pins.CLUSTER, inspect.getsource(images)),
        lambda to: images.store(to, cluster, node, scratch / "images"),
    )
    enforcer = cache.stock(
        "enforcer",
        "kube-router (minutes to build)",
        golang.recipe("enforcer"),
        lambda to: golang.enforcer(to, go.wait(), scratch),
    )

    def build_slices(folder: Path) -> None:
        enforcer.wait()  # The device plugin's libraries are all compiled by then.
        slices.build(folder, go.wait(), scratch)

    gpus = cache.stock("slices", "nvidia-ctk and the mock GPUs", slices.recipe(), build_slices)
    provider = cache.stock(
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
        slices=gpus.wait(),
    )
