from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from rich.console import Console

from olympiad.downloads.shelf import cache_folder, open_shelf
from olympiad.lab.supplies import debian, gather
from tests.lab.debian import installed
from tests.origin import serve_registry


@pytest.fixture(scope="session")
def aloud(pytestconfig):
    """For what takes minutes the first time."""
    return pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled


@pytest.fixture(scope="session")
def supplies(aloud):
    with aloud():
        return gather(Console(soft_wrap=True))


@pytest.fixture(scope="session")
def beside_the_cache():
    cache_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="test-", dir=cache_folder()) as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def debian_root(aloud):
    with aloud():
        return installed(Console(soft_wrap=True))


@pytest.fixture(scope="session")
def from_debian(aloud):
    def programs(name, *packages):
        with aloud(), open_shelf(Console(soft_wrap=True)) as shelf:
            item = shelf.stock(name, name, packages, lambda to: debian.unpack(packages, to))
        return item.wait() / "usr/bin"

    return programs


@pytest.fixture(scope="session")
def prometheus(from_debian):
    """The folder that holds it, promtool, Alertmanager, amtool and the node exporter."""
    parts = ("prometheus", "prometheus-alertmanager", "prometheus-node-exporter")
    return from_debian("Prometheus", *parts)


@pytest.fixture(scope="session")
def registry(from_debian, tmp_path_factory):
    """The address of a real image registry on the loopback."""
    program = from_debian("registry", "docker-registry") / "docker-registry"
    with serve_registry(program, tmp_path_factory.mktemp("registry")) as address:
        yield address
