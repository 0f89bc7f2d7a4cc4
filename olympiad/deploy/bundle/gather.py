"""Filling a bundle, and checking one."""

import gzip
import re
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Lock
from urllib.parse import quote, urljoin

import httpx2
from rich import progress as bars
from rich.console import Console

from olympiad.components.charts import VALUES
from olympiad.config.plan.charts import Chart, charts_of
from olympiad.config.stack import yaml_text
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.images import NEVER_SHARED, Reference, docker_config
from olympiad.deploy.bundle import registry
from olympiad.deploy.bundle.chart_images import images_in
from olympiad.deploy.downloads.bundle import (
    RKE2_IMAGES,
    RKE2_PROGRAM,
    Bundle,
    chart_entry,
    checksum,
    image_entry,
    image_list_entry,
    plugin_entries,
    rke2_entry,
)
from olympiad.deploy.downloads.download import Downloader
from olympiad.errors import OlympiadError, first_line
from olympiad.prose import listed

Fetch = Callable[[Downloader, Path], None]


def gather(event: Event, bundle: Bundle, console: Console, registry_secret: str = "") -> None:
    """Fetch what is missing or damaged. One failure does not stop the rest."""
    columns = ("{task.description}", bars.BarColumn(), bars.DownloadColumn())
    with (
        bars.Progress(
            *columns, bars.TransferSpeedColumn(), console=console, transient=True
        ) as shown,
        httpx2.Client(follow_redirects=True, timeout=60) as http,
        ThreadPoolExecutor(max_workers=4) as threads,
    ):
        stock = partial(_stock, bundle, Downloader(http, shown), Lock())
        files = _files(event)
        failures = list(filter(None, threads.map(stock, files, files.values())))
        for stage in (_image_lists, partial(_images, registry_secret=registry_secret)):
            if not any(failure.startswith("charts/") for failure in failures):
                files = stage(event, bundle)
                failures += filter(None, threads.map(stock, files, files.values()))
    if failures:
        lines = "".join(f"\n  {failure}" for failure in failures)
        raise OlympiadError(f"the bundle is incomplete; run this again to carry on.{lines}")


def faults(event: Event, bundle: Bundle) -> list[str]:
    """List what is missing or damaged in a bundle, without using the network."""
    lists = _image_lists(event, bundle)
    with ThreadPoolExecutor() as threads:
        found = list(filter(None, threads.map(bundle.fault, [*_files(event), *lists])))
        if not any(bundle.fault(entry) for entry in lists):
            found += filter(None, threads.map(bundle.fault, _images(event, bundle)))
    return found


def _stock(
    bundle: Bundle, downloader: Downloader, index: Lock, entry: str, fetch: Fetch
) -> str | None:
    """Fetch one entry of the bundle unless it is sound already. Return the reason if
    that failed.
    """
    path, say = bundle.folder / entry, downloader.progress.console.print
    if not bundle.fault(entry):
        say(f"had      {entry}")
        return None
    outcome = "replaced" if path.exists() else "fetched"
    try:
        fetch(downloader, path)
        sha256 = checksum(path)
        with index:
            bundle.enter(entry, sha256)
    except (httpx2.HTTPError, OlympiadError, OSError) as error:
        return f"{entry}: {first_line(error)}"
    say(f"{outcome:9}{entry}")
    return None


def _files(event: Event) -> Mapping[str, Fetch]:
    rke2 = (RKE2_PROGRAM, RKE2_IMAGES)
    return {
        **{rke2_entry(event, name): partial(_rke2, event) for name in rke2},
        **{chart_entry(c): partial(_chart, c) for c in charts_of(event).values()},
        **dict.fromkeys(plugin_entries().values(), partial(_plugin, event)),
    }


def _image_lists(event: Event, bundle: Bundle) -> Mapping[str, Fetch]:
    charts = charts_of(event).values()
    return {image_list_entry(chart): partial(_image_list, event, bundle, chart) for chart in charts}


def _images(event: Event, bundle: Bundle, registry_secret: str = "") -> Mapping[str, Fetch]:
    names = bundle.images(event)
    return {image_entry(name): partial(_image, event, name, registry_secret) for name in names}


def _rke2(event: Event, downloader: Downloader, path: Path) -> None:
    release = f"{event.sources.rke2}/{quote(event.versions.rke2)}"
    sums = downloader.text(f"{release}/sha256sum-amd64.txt")
    if not (listed := re.search(rf"^([0-9a-f]{{64}}) .*{re.escape(path.name)}$", sums, re.M)):
        raise OlympiadError(f"{release} gives no checksum for it")
    downloader.save(f"{release}/{path.name}", path, listed[1], path.name)


def _chart(chart: Chart, downloader: Downloader, path: Path) -> None:
    try:
        (index,) = yaml_text.load_all(downloader.text(f"{chart.repository}/index.yaml"))
        releases = {
            each["version"].removeprefix("v"): each for each in index["entries"][chart.name]
        }
        release = releases[chart.version.removeprefix("v")]
    except (KeyError, TypeError, ValueError, yaml_text.YAMLError):
        raise OlympiadError(f"{chart.repository} has no {chart.name} {chart.version}") from None
    url = urljoin(f"{chart.repository}/", release["urls"][0])
    downloader.save(url, path, release.get("digest"), path.name)


def _plugin(event: Event, downloader: Downloader, path: Path) -> None:
    downloader.save(f"{event.sources.plugins}/{path.name}", path, None, path.name)
    try:  # No checksum is published beside it, so gzip's own has to do.
        with gzip.open(path) as archive:
            while archive.read(2**20):
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error):
        path.unlink()
        raise OlympiadError("it arrived damaged") from None


def _image_list(event: Event, bundle: Bundle, chart: Chart, _: Downloader, path: Path) -> None:
    images = images_in(chart.name, bundle.chart(chart).path, VALUES[chart.name](event))
    latest = sorted(image for image in images if Reference.parse(image).is_latest)
    if latest and event.cluster.rke2:
        raise OlympiadError(f"{NEVER_SHARED}; choose a version that does not run {listed(latest)}")
    path.write_text("".join(f"{image}\n" for image in sorted(images)))


def _image(event: Event, image: str, secret: str, downloader: Downloader, path: Path) -> None:
    user = event.sources.registry_user if image == event.seats.image else None
    login = docker_config(image, user, secret) if user else None
    registry.pull(downloader, image, path, event.sources.mirrors, login)
