"""Seven hosts, and a stack that names five of them.

Some steps cannot be undone. A test that needs the hosts as they were before one gets new hosts,
so any order works.
"""

from contextlib import ExitStack

import pytest

from tests.lab.hosts.backup_hosts import backup_host
from tests.lab.hosts.machines import ADDRESSES
from tests.lab.hosts.venue import Stage, bare_hosts


@pytest.fixture(scope="package")
def venue_at(supplies, beside_the_cache, debian_root):
    venue = None

    def at(*stages):
        nonlocal venue
        if not venue or venue.stage not in stages:
            running.close()
            venue = None
            new = bare_hosts(beside_the_cache / "venue", supplies, debian_root, ADDRESSES)
            venue = running.enter_context(new)
        return venue

    with ExitStack() as running:
        yield at


@pytest.fixture
def bare(venue_at):
    """RKE2 has started on none of them."""
    return venue_at(Stage.BARE)


@pytest.fixture
def deployed(venue_at):
    """Three seats run on worker-1 and worker-2. A test leaves them so, or sets `stage`."""
    venue = venue_at(Stage.BARE, Stage.DEPLOYED)
    if venue.stage is Stage.BARE:
        with venue.becoming(Stage.DEPLOYED):
            venue.doctor("--trust-new")
            venue.up()
    return venue


@pytest.fixture
def copier(deployed, debian_root):
    return backup_host(deployed, debian_root)
