"""The program after a killed `olympiad up`. tests/lab/drills has it on the real engine."""

import pytest

from olympiad.deploy.engine import orphans
from olympiad.deploy.engine.run_marker import Unsaved
from olympiad.names import MARKED
from tests.events import own_cluster, run_program


@pytest.fixture
def killed(tmp_path, monkeypatch):
    """Runs the program, and returns its objects' stamps. `cleared` is what it cleared up after."""

    def run(**how):
        made = run_program(own_cluster(tmp_path) | {"seats.count": 1}, **how).resources
        notes = [each.inputs["metadata"]["annotations"] for each in made if "kind" in each.inputs]
        return {each.get("olympiad/stamp") for each in notes}

    def mark(event, unsaved, charts, *, label):
        run.cleared.append((unsaved.charts, label))
        return True

    run.cleared, run.file = [], Unsaved.file(tmp_path, "recording")
    Unsaved(1000, ["cert-manager"]).write(run.file)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(orphans, "mark", mark)
    return run


def test_plain_pulumi_applies_everything_again_once_and_leaves_the_orphans_to_olympiad(killed):
    (stamp,) = killed()
    assert stamp
    assert killed() == {stamp}
    assert killed.cleared == [(["cert-manager"], False)]
    assert Unsaved.read(killed.file).charts == []


def test_a_preview_shows_that_and_touches_nothing(killed):
    assert None not in killed(preview=True)
    assert (killed.cleared, Unsaved.read(killed.file).stamp) == ([], "")


def test_a_run_of_olympiads_does_not_take_its_own_marker_for_a_killed_runs(killed, monkeypatch):
    monkeypatch.setenv(MARKED, "1")
    assert (killed(), killed.cleared) == ({None}, [])
