from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from rich.console import Console

from olympiad.deploy.downloads.cache import cache_folder
from olympiad.lab.supplies import gather
from tests.lab import supplies as extras
from tests.lab.debian import installed
from tests.lab.go import current_pulumi
from tests.origin import serve_registry


@pytest.fixture(scope="session")
def aloud(pytestconfig):
    """For what takes minutes the first time."""
    return pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled


@pytest.fixture(scope="session")
def supplies(aloud, pytestconfig):
    with aloud():
        usual = gather(console := Console(soft_wrap=True))
        if not pytestconfig.getoption("--current-pulumi"):
            return usual
        return replace(usual, programs=(current_pulumi(console), *usual.programs))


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
def prometheus(aloud):
    """The folder that holds it, promtool, Alertmanager, amtool and the node exporter."""
    with aloud():
        return extras.prometheus(Console(soft_wrap=True))


@pytest.fixture(scope="session")
def registry(aloud, tmp_path_factory):
    """The address of a real image registry on the loopback."""
    with aloud():
        program = extras.registry(Console(soft_wrap=True))
    with serve_registry(program, tmp_path_factory.mktemp("registry")) as address:
        yield address
