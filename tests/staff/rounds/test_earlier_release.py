"""Commands that meet a hall whose marshal has no API yet."""

import pytest

from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from tests.marshal.fake_api import pod


@pytest.mark.parametrize(
    "command", ["round pause", "round status", "status", "seat restore 1", "round reset --yes"]
)
def test_a_command_says_to_deploy_first_and_changes_nothing(contest, command):
    contest.ran("practice", ended=-60)
    for name in ("gate-1", "gate-2", "steward-1"):
        contest.api.put(OWN_PODS, pod(name, name.partition("-")[0]))
    done = contest(*command.split())
    assert "an earlier release; run `olympiad up`" in " ".join((done.out + done.err).split())
    assert contest.kinds() == ["start"]
