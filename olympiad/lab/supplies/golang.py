"""Building the Go programs that no package holds, from the modules in go/."""

import hashlib
import json
import os
import shlex
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from olympiad.errors import OlympiadError
from olympiad.lab.commands import run

_MODULES = Path(str(files(__package__) / "go"))
_PROVIDER = "pulumi-resource-kubernetes"
_UNOPTIMISED = (
    "github.com/aws/...",
    "github.com/osrg/gobgp/...",
    "github.com/pulumi/pulumi-kubernetes/sdk/...",
)
"""Large packages whose code the lab hardly runs. They compile sooner without the optimiser."""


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
    c_compiler: Path | None = None,
) -> None:
    env = _environment(scratch) | {"GOTOOLCHAIN": toolchain}
    if c_compiler:
        env |= {"CGO_ENABLED": "1", "CC": shlex.quote(str(c_compiler)), "CGO_CFLAGS": "-w"}
    no_symbols = ("-gcflags=all=-dwarf=false", f"-ldflags=-s -w {link}")
    plain = (f"-gcflags={pattern}=-dwarf=false -N -l" for pattern in _UNOPTIMISED)
    flags = ("-trimpath", "-buildvcs=false", "-modcacherw", *no_symbols, *plain)
    run(go / "bin/go", "build", *flags, "-o", output, package, env=env, cwd=_MODULES / module)


def source_of(module: str, dependency: str, go: Path, scratch: Path) -> Path:
    """The folder that holds the source of a module that one of ours requires."""
    download = (go / "bin/go", "mod", "download", "-modcacherw", "-json", dependency)
    return Path(json.loads(run(*download, env=_environment(scratch), cwd=_MODULES / module))["Dir"])


def _environment(scratch: Path) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "GOROOT"} | {
        "CGO_ENABLED": "0",
        "GOCACHE": str(scratch / "go-cache"),
        "GOMODCACHE": str(scratch / "go-modules"),
        "GOTOOLCHAIN": "local",
        # Collecting garbage less often saves the compiler a quarter of its time, with about the
        # same peak of memory.
        "GOGC": "400",
        "GOMEMLIMIT": "2500MiB",
    }
