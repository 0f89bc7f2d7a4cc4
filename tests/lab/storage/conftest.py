import pytest

from tests.lab.storage.clients import connected
from tests.lab.storage.emulator import boot


@pytest.fixture(scope="package")
def machine(debian_root, supplies, beside_the_cache):
    (jupyter,) = supplies.images.glob("*/snapshots/*/fs/opt/conda/bin/jupyter")
    conda = jupyter.parents[1]
    with boot(beside_the_cache / "emulator", debian_root, ["1G", "1G", "4G"], conda) as machine:
        yield machine


@pytest.fixture(scope="module")
def clients(machine):
    with connected(machine) as clients:
        yield clients
