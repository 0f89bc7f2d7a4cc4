from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from rich.console import Console

from olympiad.lab.host import cache_folder
from olympiad.lab.supplies import gather


@pytest.fixture(scope="session")
def supplies(pytestconfig):
    capture = pytestconfig.pluginmanager.getplugin("capturemanager")
    with capture.global_and_fixture_disabled():  # The first time, this takes minutes.
        return gather(Console(soft_wrap=True))


@pytest.fixture(scope="session")
def beside_the_cache(supplies):
    with TemporaryDirectory(prefix="test-", dir=cache_folder()) as folder:
        yield Path(folder)
