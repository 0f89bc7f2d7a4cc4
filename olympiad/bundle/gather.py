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
import yaml
from rich import progress as bars
from rich.console import Console

from olympiad.bundle import contents, registry
from olympiad.bundle.contents import Bundle
from olympiad.bundle.download import Downloader
from olympiad.config.charts import Chart, charts_of
from olympiad.config.event import Event
from olympiad.errors import BadInput, OlympiadError

Fetch = Callable[[Downloader, Path], None]


def gather(event: Event, bundle: Bundle, console: Console) -> None:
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
        if not any(failure.startswith("charts/") for failure in failures):
            images = _images(event, bundle)
            failures += filter(None, threads.map(stock, images, images.values()))
    if failures:
        lines = "".join(f"\n  {failure}" for failure in failures)
        raise OlympiadError(f"the bundle is incomplete; run this again to carry on.{lines}")


def faults(event: Event, bundle: Bundle) -> list[str]:
    """What is missing or damaged. Needs no network."""
    with ThreadPoolExecutor() as threads:
        found = list(filter(None, threads.map(partial(_fault, bundle), _files(event))))
        if not any(_fault(bundle, contents.chart_entry(c)) for c in charts_of(event).values()):
            found += filter(None, threads.map(partial(_fault, bundle), _images(event, bundle)))
    return found


def _fault(bundle: Bundle, entry: str) -> str | None:
    try:
        bundle.verified(entry)
    except BadInput as error:
        return str(error)
    return None


def _stock(
    bundle: Bundle, downloader: Downloader, index: Lock, entry: str, fetch: Fetch
) -> str | None:
    """Why it failed, if it did."""
    path, say = bundle.folder / entry, downloader.progress.console.print
    if not _fault(bundle, entry):
        say(f"had      {entry}")
        return None
    outcome = "replaced" if path.exists() else "fetched"
    try:
        fetch(downloader, path)
        sha256 = contents.checksum(path)
        with index:
            bundle.enter(entry, sha256)
    except (httpx2.HTTPError, OlympiadError, OSError) as error:
        return f"{entry}: {(str(error) or type(error).__name__).splitlines()[0]}"
    say(f"{outcome:9}{entry}")
    return None


def _files(event: Event) -> Mapping[str, Fetch]:
    rke2 = (contents.RKE2_PROGRAM, contents.RKE2_IMAGES)
    return {
        **{contents.rke2_entry(event, name): partial(_rke2, event) for name in rke2},
        **{contents.chart_entry(c): partial(_chart, c) for c in charts_of(event).values()},
        **dict.fromkeys(contents.plugin_entries().values(), partial(_plugin, event)),
    }


def _images(event: Event, bundle: Bundle) -> Mapping[str, Fetch]:
    return {
        contents.image_entry(name): partial(_image, event, name) for name in bundle.images(event)
    }


def _rke2(event: Event, downloader: Downloader, path: Path) -> None:
    release = f"{event.sources.rke2}/{quote(event.versions.rke2)}"
    sums = downloader.text(f"{release}/sha256sum-amd64.txt")
    if not (listed := re.search(rf"^([0-9a-f]{{64}}) .*{re.escape(path.name)}$", sums, re.M)):
        raise OlympiadError(f"{release} gives no checksum for it")
    downloader.save(f"{release}/{path.name}", path, listed[1], path.name)


def _chart(chart: Chart, downloader: Downloader, path: Path) -> None:
    try:
        index = yaml.load(downloader.text(f"{chart.repository}/index.yaml"), yaml.BaseLoader)
        releases = {
            each["version"].removeprefix("v"): each for each in index["entries"][chart.name]
        }
        release = releases[chart.version.removeprefix("v")]
    except (KeyError, TypeError, yaml.YAMLError):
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


def _image(event: Event, image: str, downloader: Downloader, path: Path) -> None:
    registry.pull(downloader, image, path, event.sources.mirrors)
