import pytest

from tests.lab.hosts.machines import ADDRESSES
from tests.lab.hosts.venue import bare_hosts


@pytest.fixture(scope="package")
def venue(supplies, beside_the_cache, debian_root):
    """Seven bare hosts, a stack that names five of them, and nothing deployed."""
    with bare_hosts(beside_the_cache / "venue", supplies, debian_root, ADDRESSES) as venue:
        yield venue
