"""The locked packages, fetched and unpacked on the laptop as they are to lie on the share."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx2
from installer import install
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile
from rich.console import Console
from rich.progress import Progress

from olympiad.config.tasks.local_files import LocalFile, files_in
from olympiad.deploy.downloads.bundle import checksum
from olympiad.deploy.downloads.cache import open_cache
from olympiad.deploy.downloads.download import Downloader
from olympiad.errors import OlympiadError, first_line
from olympiad.marshal.tasks.model.pushed import PACKAGES
from olympiad.staff.push.software.lock import LockedPackages, Wheel

Locate = Callable[[], Mapping[str, str]]
"""Asks the package index for the wheels' addresses, by the names of their files."""


def listing(packages: LockedPackages) -> bytes:
    """What the share keeps beside them, by which a push knows whether they are there."""
    wheels = (
        f"{each.name}=={each.version} --hash=sha256:{each.sha256}" for each in packages.wheels
    )
    return "\n".join([f"# Python {packages.python}", *wheels, ""]).encode()


def wheel_entry(wheel: Wheel) -> str:
    """Its place in a bundle, or in the download cache."""
    return f"wheels/{wheel.file}"


def fetch_wheels(
    packages: LockedPackages, folder: Path, store: Path, locate: Locate, console: Console
) -> list[Path]:
    """The wheels' files. Those that `store` lacks are downloaded, and only they need the index."""
    files = [folder / w.source if w.source else store / wheel_entry(w) for w in packages.wheels]
    missing = {
        file: wheel
        for file, wheel in zip(files, packages.wheels, strict=True)
        if not (wheel.source or (file.exists() and checksum(file) == wheel.sha256))
    }
    addresses = locate() if missing else {}
    with (
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
        httpx2.Client(follow_redirects=True, timeout=60) as http,
        ThreadPoolExecutor(4) as threads,
    ):
        fetch = partial(_fetch, Downloader(http, progress), addresses)
        list(threads.map(fetch, missing, missing.values()))
    return files


def package_files(
    packages: LockedPackages, folder: Path, store: Path, locate: Locate, console: Console
) -> dict[str, LocalFile]:
    wheels = fetch_wheels(packages, folder, store, locate, console)
    with open_cache(console) as cache:
        unpack = partial(_unpack, wheels, packages.python)
        unpacked = cache.stock("packages", "the packages ready", listing(packages), unpack).wait()
    return {
        path: file._replace(executable=file.executable or path.startswith(f"{PACKAGES}/bin/"))
        for path, file in files_in(unpacked / "prefix", PACKAGES).items()
    }


def _fetch(downloader: Downloader, addresses: Mapping[str, str], file: Path, wheel: Wheel) -> None:
    if wheel.file not in addresses:
        raise OlympiadError(
            f"the package index does not have {wheel.file}. To choose anew, delete the lock file"
        )
    try:
        downloader.save(addresses[wheel.file], file, wheel.sha256, file.name)
    except httpx2.HTTPError as error:
        raise OlympiadError(f"cannot fetch {file.name}: {first_line(error)}") from None


def _unpack(wheels: list[Path], python: str, into: Path) -> None:
    """Laid out as Python's `user` scheme on Linux, whatever the laptop runs."""
    (prefix := into / "prefix").mkdir()
    library = prefix / f"lib/python{python}/site-packages"
    scheme = {"purelib": library, "platlib": library, "scripts": prefix / "bin", "data": prefix}
    scheme["headers"] = prefix / "include"
    destination = SchemeDictionaryDestination(
        {name: str(path) for name, path in scheme.items()},
        interpreter="python",
        script_kind="posix",
        overwrite_existing=True,
    )
    for wheel in wheels:
        with WheelFile.open(wheel) as source:
            install(source, destination, {"INSTALLER": b"olympiad\n"})
    for script in prefix.glob("bin/*"):
        if script.is_file() and (text := script.read_bytes()).startswith(b"#!python\n"):
            script.write_bytes(b"#!/usr/bin/env " + text[2:])
