import json
import zipfile

from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from tests.marshal.fake_api import pod
from tests.staff.rounds.conftest import contest, fake_api  # noqa: F401


def texts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_it_has_what_is_wrong_and_no_secret_name_or_word_of_a_contestants(contest, tmp_path):
    contest.edit(**{"seats.env": {"TOKEN": "hush"}, "staff": {"vera": "chief"}})
    home = contest.state.spec.places["seat-01"].home
    crashed = pod("seat-01-0", "workstation", ready=False)
    end = {"terminated": {"exitCode": 3, "message": "Anna's diary"}}
    crashed["status"]["containerStatuses"] = [{"name": "lab", "state": end, "ready": False}]
    crashed["spec"]["containers"] = [{"env": [{"name": "TOKEN", "value": "hush"}]}]
    contest.api.put(SEAT_PODS, crashed)
    event = {"metadata": {"name": "1"}, "involvedObject": {"name": "seat-01-0"}}
    event["message"] = f"mount failed for '/srv/homes/{home}'"
    contest.api.put(SEAT_PODS.replace("pods", "events"), event)
    for name in ("gate-1", "gate-2", "steward-1"):
        contest.api.remove(SEAT_PODS.replace("olympiad", "olympiad-system"), name)

    assert contest("support", "-o", tmp_path / "s.zip").status == 0
    found = texts(tmp_path / "s.zip")
    assert "lacks.txt" not in found
    assert '"exitCode": 3' in found["olympiad/pods.json"]
    assert "mount failed" in found["olympiad/events.json"]
    assert "worker 192.0.2.101" in found["holdups.txt"]
    assert json.loads(found["settings.json"])["pools"]["a100"]["gpu"]["mig"] == "2g.20gb"
    for private in ("hush", "Anna", "Boris", "vera", home):
        assert private not in json.dumps(found)
    assert "File exists" in contest("support", "-o", tmp_path / "s.zip").err


def test_with_the_cluster_away_it_has_the_rest_and_says_so(contest, tmp_path):
    contest.api.failing = 503
    done = contest("support", "-o", tmp_path / "s.zip")
    assert (done.status, "it lacks the cluster" in done.err) == (0, True)
    assert texts(tmp_path / "s.zip").keys() == {"versions.json", "settings.json", "lacks.txt"}
