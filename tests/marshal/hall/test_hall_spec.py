"""The stored formats. Each file in stored/ was written by the release that had that version."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from olympiad.marshal.hall.model.hall_spec import VERSION, HallSpec, LaterRelease, Place, Round
from olympiad.marshal.hall.model.state import State

STORED = json.loads((Path(__file__).parent / "stored/version-1.json").read_text())
NEW = replace(
    HallSpec.from_data(STORED["data"]),
    places={"seat-01": Place("home", True, 1, role="contestant", pool="a100")},
    rounds=(Round("day", 60, start=100, required=("*.ipynb",), reset=True),),
    version=VERSION,
)


def test_the_orders_of_version_1_fold_to_the_clock_that_they_gave_then():
    clock = json.loads(json.dumps(asdict(State.from_data(STORED["data"]).clock(STORED["at"]))))
    stored = STORED["clock"]["runs"][0]
    clock["runs"] = [{key: each[key] for key in stored} for each in clock["started_rounds"]]
    assert {key: clock[key] for key in STORED["clock"]} == STORED["clock"]
    assert [run["name"] for run in clock["runs"]] == ["practice", "day-1", "day-2"]


def test_a_roll_is_read_back_whole():
    assert HallSpec.from_data(NEW.to_data()) == NEW


def test_pods_of_version_1_find_no_field_that_would_stop_them_and_no_start():
    def fields(text):
        raw = json.loads(text)
        return [{*raw}, {*raw["places"]["seat-01"]}, {*raw["rounds"][0]}, {*raw["keeping"]}]

    theirs = fields(STORED["data"]["roll"])
    theirs[2].remove("start")
    assert fields(NEW.to_data()["roll"]) == theirs


def test_an_added_field_is_skipped_and_a_later_version_is_refused():
    raw = json.loads(NEW.dumps()) | {"added": 1}
    raw["rounds"][0]["added"] = raw["places"]["seat-01"]["added"] = raw["keeping"]["added"] = 1
    assert HallSpec.loads(json.dumps(raw)) == NEW
    with pytest.raises(LaterRelease):
        HallSpec.loads(json.dumps(raw | {"version": VERSION + 1}))


def test_the_state_that_the_second_release_wrote_opens_whole():
    data = json.loads((Path(__file__).parent / "stored/version-2.json").read_text())["data"]
    state, written = State.from_data(data), json.loads(data["roll-2"])
    assert written.items() <= json.loads(state.spec.dumps()).items()
    assert state.spec.places["jury-01"].is_the_jurys
    assert state.spec.allowances["seat-02"].of(3600) == 360
    assert state.clock(2000).current.name == "practice"
    assert state.record_data()["record"] == data["record"]


def test_the_second_releases_pods_can_read_the_roll_of_thousands_of_seats():
    """They know only plain JSON, and must go on taking orders until they are replaced."""
    places = {f"seat-{n}": Place(f"person-{n:010}", True, 2**34) for n in range(3000)}
    assert len(json.loads(replace(NEW, places=places).to_data()["roll-2"])["places"]) == 3000
