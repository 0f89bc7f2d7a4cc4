"""Programs that only tests marked `release` need, built from the Go modules in this folder."""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from olympiad.deploy.downloads import conda
from olympiad.deploy.downloads.cache import open_cache
from olympiad.deploy.downloads.pulumi_cli import stock_pulumi
from olympiad.lab.supplies import golang, pins

HERE = Path(__file__).parent
PULUMI = "3.277.0"


def cert_manager(console):
    """A folder with its controllers, its CRDs, and Let's Encrypt's test server Pebble."""

    def make(to, build, sources):
        build(".", to / "cert-manager")
        build("github.com/letsencrypt/pebble/v2/cmd/pebble", to / "pebble")
        (crds,) = sources.glob("github.com/cert-manager/cert-manager@*/deploy/crds")
        shutil.copytree(crds, to / "crds")

    return _built(console, "cert-manager", make)


def prometheus_operator(console):
    """A folder with it and its CRDs."""

    def make(to, build, sources):
        project = "github.com/prometheus-operator/prometheus-operator"
        build(f"{project}/cmd/operator", to / "operator")
        (crds,) = sources.glob(f"{project}@*/example/prometheus-operator-crd")
        shutil.copytree(crds, to / "crds")

    return _built(console, "prometheus-operator", make)


def current_pulumi(console):
    """A folder with a current CLI. Its host for Python cannot be built so, and is the lab's."""
    with open_cache(console) as cache:
        older = stock_pulumi(cache).wait()

    def make(to, build, sources):
        version = f"-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version={PULUMI}"
        package = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi"
        build(package, to / "pulumi", link=version, toolchain="go1.27.3")
        for helper in (older / "bin").glob("pulumi-*"):
            shutil.copy(helper, to)

    return _built(console, "pulumi", make)


def _built(console, name, make):
    go, module = conda.installed("go", "Go", pins.GO, console), HERE / name
    with open_cache(console) as cache, TemporaryDirectory(dir=cache.folder) as scratch:
        build = partial(golang.build, module, go=go, scratch=Path(scratch))
        fill = partial(make, build=build, sources=Path(scratch, "go-modules"))
        label = f"{name} (minutes to build)"
        return cache.stock(f"go-{name}", label, golang.recipe(module), fill).wait()
