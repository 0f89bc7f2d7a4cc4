"""Programs that the tests need beside the lab's own. They are fetched once, and kept.

usage: python -m tests.lab.supplies

That gets everything side by side, where a run of the tests gets each when it comes to it.
"""

from concurrent.futures import ThreadPoolExecutor

from rich.console import Console

from olympiad.deploy.downloads import conda
from olympiad.deploy.downloads.cache import open_cache
from olympiad.deploy.downloads.tools import tool
from olympiad.lab.supplies import debian, gather, pins
from tests.lab.debian import installed


def prometheus(console):
    parts = ("prometheus", "prometheus-alertmanager", "prometheus-node-exporter")
    return from_debian(console, "Prometheus", *parts)


def registry(console):
    return from_debian(console, "registry", "docker-registry") / "docker-registry"


def jupyterlab(console):
    """What the seats' image holds, installed to run on the host."""
    return conda.installed("jupyterlab", "JupyterLab", pins.SEAT, console)


def from_debian(console, name, *packages):
    """The folder that holds those packages' programs."""
    with open_cache(console) as cache:
        item = cache.stock(name, name, packages, lambda to: debian.unpack(packages, to))
    return item.wait() / "usr/bin"


if __name__ == "__main__":
    plain = Console(force_terminal=False, soft_wrap=True)  # Several spinners cannot share one.
    getters = (gather, lambda _: tool("crane"), installed, jupyterlab, prometheus, registry)
    with ThreadPoolExecutor(len(getters)) as threads:
        list(threads.map(lambda get: get(plain), getters))
