"""A new version of RKE2, from a bundle."""

import re
from itertools import pairwise

import pytest

from olympiad.deploy.downloads.bundle import RKE2_IMAGES
from olympiad.lab.supplies.images import MARSHAL_IMAGE, SEAT_IMAGE
from tests import origin
from tests.lab.hosts.venue import AGENTS, HARDWARE, SERVERS, Stage

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots seven hosts and deploys on them often")]


@pytest.fixture
def venue(deployed):
    """There is no way back."""
    deployed.stage = Stage.SPENT
    return deployed


@pytest.mark.release
def test_an_upgrade_from_a_bundle_goes_servers_first_with_no_network(venue, registry, olympiad):
    for image in (SEAT_IMAGE, MARSHAL_IMAGE, *origin.CHART_IMAGES):
        origin.push(registry, image)
    pool = HARDWARE.pool | {"hosts": AGENTS, "gpu": HARDWARE.pool["gpu"] | {"driver": "host"}}
    # On the host's loopback, out of the lab's reach.
    with origin.serve_files(venue.origin) as server:
        sources = origin.sources(server.url) | {"bundle": "bundle", "mirrors": {"*": registry}}
        venue.event.set(
            sources=sources, versions={"rke2": origin.NEXT_RKE2}, pools={"simulated": pool}
        )
        assert olympiad("bundle", "-C", venue.event.folder).status == 0

        starts, processes = venue.starts(), venue.processes()
        (venue.event.folder / "bundle/rke2" / origin.NEXT_RKE2 / RKE2_IMAGES).write_text("damaged")
        assert re.search(f"got a damaged .*{RKE2_IMAGES}", venue.failure_of_up())
        assert venue.starts() == starts
        assert olympiad("bundle", "-C", venue.event.folder).status == 0
    venue.up()

    def restart(name):
        (start, ready) = (venue.machines[name].events(kind)[-1] for kind in ("start", "ready"))
        assert (start["version"], venue.starts()[name]) == (origin.NEXT_RKE2, starts[name] + 1)
        return start["at"], ready["at"]

    for earlier, later in (*pairwise(SERVERS), *((SERVERS[-1], agent) for agent in AGENTS)):
        assert restart(earlier)[1] < restart(later)[0]
    assert venue.processes() == processes
    held = "ls /var/lib/rancher/rke2/agent/images"
    assert len(venue.machines["control"].run(held).split()) == 5
    assert len(venue.machines["worker-1"].run(held).split()) == 1
