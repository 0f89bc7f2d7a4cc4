"""crane and Helm, which only `olympiad bundle` needs."""

from functools import cache
from pathlib import Path

from olympiad.deploy.downloads import conda

_PACKAGES = ("crane==0.21.6", "kubernetes-helm==4.2.0")


@cache
def tool(name: str) -> Path:
    """The program, which is fetched the first time."""
    return conda.installed("tools", "crane and Helm", _PACKAGES) / "bin" / name
