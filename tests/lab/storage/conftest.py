import pytest

from tests.lab.storage.emulator import boot


@pytest.fixture(scope="package")
def machine(debian_root, beside_the_cache):
    with boot(beside_the_cache / "emulator", debian_root, blank_disks=2) as machine:
        yield machine
