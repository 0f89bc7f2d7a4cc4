"""The two programs that no package holds: the NetworkPolicy enforcer and Pulumi's provider."""

import hashlib
import os
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from olympiad.errors import OlympiadError
from olympiad.lab.commands import run

_MODULES = Path(str(files(__package__) / "go"))
_PROVIDER = "pulumi-resource-kubernetes"


def recipe(module: str | Path) -> str:
    """A hash of a Go module's files, so that an edit causes a new build. `module` is a name in go/,
    or a whole path.
    """
    sources = sorted((_MODULES / module).iterdir())
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def enforcer(folder: Path, go: Path, scratch: Path) -> None:
    package = "github.com/cloudnativelabs/kube-router/v2/cmd/kube-router"
    build("enforcer", package, folder / "kube-router", go, scratch)


def provider(folder: Path, pulumi: Path, go: Path, scratch: Path) -> None:
    release = version("pulumi-kubernetes")
    home = {"PULUMI_HOME": str(scratch / "pulumi"), "PULUMI_SKIP_UPDATE_CHECK": "1"}
    try:
        install = ("plugin", "install", "resource", "kubernetes", release)
        run(pulumi / "bin/pulumi", *install, env=os.environ | home)
    except OlympiadError:  # Pulumi's downloads are out of reach.
        symbol = "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version.Version"
        build("provider", ".", folder / _PROVIDER, go, scratch, f"-X {symbol}={release}")
    else:
        plugin = scratch / f"pulumi/plugins/resource-kubernetes-v{release}"
        (plugin / _PROVIDER).rename(folder / _PROVIDER)


def build(
    module: str | Path,
    package: str,
    output: Path,
    go: Path,
    scratch: Path,
    link: str = "",
    toolchain: str = "local",
) -> None:
    env = {name: value for name, value in os.environ.items() if name != "GOROOT"} | {
        "CGO_ENABLED": "0",
        "GOCACHE": str(scratch / "go-cache"),
        "GOMODCACHE": str(scratch / "go-modules"),
        "GOTOOLCHAIN": toolchain,
    }
    no_symbols = ("-gcflags=all=-dwarf=false", f"-ldflags=-s -w {link}")
    flags = ("-trimpath", "-buildvcs=false", "-modcacherw", *no_symbols)
    run(go / "bin/go", "build", *flags, "-o", output, package, env=env, cwd=_MODULES / module)
