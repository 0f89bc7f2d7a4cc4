"""Pulumi's command, for an organiser who has never installed it."""

import shutil
from pathlib import Path

from rich.console import Console

from olympiad.config.stack.sections.versions import PULUMI
from olympiad.deploy.downloads import conda
from olympiad.deploy.downloads.cache import DownloadCache, Item, open_cache

_PACKAGES = (f"pulumi-core=={PULUMI}", f"pulumi-sdk-python=={PULUMI}")


def stock_pulumi(cache: DownloadCache) -> Item:
    return conda.stock(cache, "pulumi", "Pulumi", _PACKAGES)


def pulumi_root() -> Path | None:
    """The folder whose bin/ holds Pulumi, which is fetched the first time. None if `pulumi` is on
    the user's PATH.
    """
    if shutil.which("pulumi"):
        return None
    with open_cache(Console(stderr=True)) as cache:
        return stock_pulumi(cache).wait()
