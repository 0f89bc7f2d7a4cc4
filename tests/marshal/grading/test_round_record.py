"""A table and a collection rest on what happened in a round, whatever is edited afterwards."""

import asyncio
import json
import shutil
import tarfile
import time
from functools import partial
from pathlib import Path

import pytest

from olympiad.cli.afterwards import wipe
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.history import entrants
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model.round_log import replay
from olympiad.marshal.storage import share
from olympiad.staff.collect.manifest import Manifest
from olympiad.staff.wipe.safety import require_safe
from tests.marshal.grading.conftest import ANNA, BORIS, CHEN, SCALED, TASK
from tests.staff.push.conftest import read, write
from tests.staff.rounds.conftest import DAY, PRACTICE

SECOND_RELEASE = Path(__file__).with_name("second-release.tar.gz")
"""The share and the event folder that 2e9cd85 left after one round, which it graded and collected.

Anna handed in, and scored 0.25. Boris only saved his work, which scored 0.75. Chen never logged in,
and the starter in that home scored 0.5. Then Dora took Boris's place on the roster.
"""


def a_first_day(graded):
    graded.push({"task.yaml": SCALED})
    graded.graded(0.25)
    graded.graded(0.75, seat=BORIS, files={"a.ipynb": "his"})
    graded.end()


def wipe_may_go_on(graded):
    folder = graded.hall.folder
    return asyncio.run(require_safe(Access.from_file(folder / "kubeconfig"), folder.glob("*/")))


def test_someone_who_is_replaced_after_a_round_stays_in_it_and_the_reserve_stays_out(graded):
    a_first_day(graded)
    graded.deploy("Anna", "Dora")
    graded.grade()
    assert graded.table() == [(1, "Boris", 75, ""), (2, "Anna", 25, "")]
    assert graded.results()["final"]
    assert graded.grading.standings()["rows"][0]["home"] != graded.home(BORIS).name

    assert graded("collect", collection := graded.hall.folder / "day").status == 0
    assert read(collection / BORIS / "work") == {"one/a.ipynb": "his"}
    assert (
        json.loads((collection / "manifest.json").read_text())["entrants"][BORIS]["name"] == "Boris"
    )
    assert wipe_may_go_on(graded) == [collection]


def test_a_wipe_waits_for_final_results_and_keeps_them_first(graded, monkeypatch):
    graded.push({"task.yaml": SCALED})
    graded.graded(0.25)
    graded.end()
    graded("collect", graded.hall.folder / "day")
    monkeypatch.setattr(wipe, "_wipe_the_hall", lambda *_: wiped.append(kept.read_text()))
    kept, wiped = graded.hall.folder / "results-at-wipe/results.csv", []
    assert "the results are not final: not all is graded" in graded("wipe", "--yes").err
    assert not wiped
    graded.grade()
    assert graded("wipe", "--yes").status == 0
    assert f"1,{ANNA},Anna,0.25,25.0" in wiped[0]


def test_two_days_list_everyone_who_entered_either_with_the_points_of_their_own_days(graded):
    graded.push(TASK | {"task.yaml": SCALED}, round="day")
    a_first_day(graded)
    graded.deploy("Anna", "Dora")
    graded.start("day")
    graded.graded(0.5)
    graded.graded(1, seat=BORIS)
    graded.end()
    assert graded.table() == [
        (1, "Dora", 100, "practice/one: not entered"),
        (2, "Anna", 75, ""),
        (2, "Boris", 75, "day/one: not entered"),
    ]
    pages = graded.hall.folder / "table.jury/entrants"
    assert "Dora" in (pages / f"{BORIS}.html").read_text()
    assert "Boris" in (pages / f"{BORIS}-earlier.html").read_text()
    assert [row[1] for row in graded.table("--round", "day")] == ["Dora", "Anna"]


def test_a_seat_that_changes_hands_in_mid_round_is_collected_for_both(graded):
    write(graded.home(BORIS), {"notes.txt": "his"})
    graded.deploy("Anna", "Dora")
    write(graded.home(BORIS), {"notes.txt": "hers"})
    graded.end()
    graded("collect", collection := graded.hall.folder / "day")
    assert read(collection / BORIS / "work") == {"notes.txt": "hers"}
    assert read(collection / f"{BORIS}-earlier/work") == {"notes.txt": "his"}

    assert "several entrants" in graded("overrule", 2, "one", 1, "--reason", "x").err
    assert f"{BORIS} Boris: now raw 1" in graded("overrule", "boris", "one", 1, "--reason", "x").out


def test_a_reserve_does_not_enter_a_round_that_is_reopened_for_someone_else(graded):
    a_first_day(graded)
    graded.deploy("Anna", "Boris", "Dora")
    graded.give("extend", seat=ANNA, home=graded.home(ANNA).name, seconds=600)
    assert [row[1] for row in graded.table()] == ["Boris", "Anna"]
    assert "had no part in practice" in graded("overrule", 3, "one", 1, "--reason", "x").err


def test_a_reset_takes_in_the_homes_of_those_who_have_left(graded):
    his = graded.home(BORIS).name
    graded.deploy("Anna", "Dora")
    recorded = partial(entrants.recorded_by, graded.grading)
    places = entrants.with_leavers(graded.hall.contest.state, recorded).spec.timed
    assert {seat: place.home for seat, place in places.items()} == {
        ANNA: graded.home(ANNA).name,
        BORIS: graded.home(BORIS).name,
        f"{BORIS}-earlier": his,
    }


def test_without_rounds_a_collection_has_the_work_of_those_who_have_left(graded):
    write(graded.home(BORIS), {"notes.txt": "his"})
    graded.steward.snapshot(BORIS)
    graded.api.deploy(graded.hall.contest.state.spec, [])
    shutil.rmtree(graded.hall.folder / "tasks")
    graded.deploy("Anna", rounds=[])
    graded("collect", collection := graded.hall.folder / "homes")
    assert read(collection / BORIS / "work") == {"notes.txt": "his"}


def test_points_stay_when_a_finished_task_leaves_the_share(graded):
    a_first_day(graded)
    (graded.hall.share / "marshal/tasks/.grading.json").write_text("[]")
    graded.restart_the_steward()
    assert (graded.table()[0], graded.results()["final"]) == ((1, "Boris", 75, ""), True)

    graded("rerun", "one", "--reason", "a doubt")
    assert "the share lacks one" in graded.grade().out
    assert "tasks/practice/one is no longer on the share" in graded.results()["cautions"][-1]


def test_an_edit_that_was_not_pushed_makes_the_table_provisional_and_a_push_is_on_record(graded):
    a_first_day(graded)
    write(graded.hall.folder, {"tasks/practice/one/task.yaml": SCALED.replace("1", "0.75")})
    (caution,) = graded.results()["cautions"]
    assert "tasks/practice/one differs from what was graded" in caution
    assert graded.table()[0] == (1, "Boris", 75, "")

    graded.push({}, reason="the committee's score was wrong")
    assert (graded.table()[0], graded.results()["final"]) == ((1, "Boris", 100, ""), True)
    assert "score was wrong" in (graded.hall.folder / "table.jury/index.html").read_text()


def test_a_practice_round_does_not_count_and_a_real_one_cannot_become_one_unseen(graded):
    graded.api.deploy(graded.hall.contest.state.spec, [])
    rounds = [PRACTICE, DAY | {"name": "warm-up", "practice": True}, DAY]
    graded.deploy(rounds=rounds)
    for round, score in (("warm-up", 1), ("day", 0.25)):
        graded.push(TASK | {"task.yaml": SCALED}, round=round)
        graded.start(round)
        graded.graded(score)
        graded.end()
        graded.grade()
        assert graded.table()[0] == (1, "Anna", 100 * score, "")  # Alone, practice is ranked.

    graded.deploy(rounds=[PRACTICE, DAY | {"name": "warm-up"}, DAY | {"practice": True}])
    assert graded.table()[0] == (1, "Anna", 25, "")
    assert "day was not for practice when it ran" in graded.results()["cautions"][0]
    assert graded.results("--round", "day")["final"]
    assert graded.table("--round", "day", "--round", "warm-up")[0] == (1, "Anna", 125, "")


@pytest.fixture
def upgraded(graded, tmp_path_factory):
    """A new steward, on the share and with the event folder of the last release."""
    with tarfile.open(SECOND_RELEASE) as archive:
        archive.extractall(old := tmp_path_factory.mktemp("old"), filter="tar")
    graded.steward.scribe.write = lambda _: None
    time.sleep(0.1)
    shutil.rmtree(share.OWN)
    shutil.copytree(old / "share/marshal", share.OWN)
    shutil.copytree(old / "event", graded.hall.folder, dirs_exist_ok=True)
    shutil.rmtree(graded.hall.folder / "tasks")
    graded.steward.scribe.journal = journal = Journal(share.JOURNAL)
    graded.hall.contest.deploy()
    graded.api.deploy(graded.hall.contest.state.spec, [it for it, _ in replay(journal.entries)])
    graded.grading.duties = []
    graded.settle()
    graded.restart_the_steward()
    return graded


def test_the_record_of_a_round_of_the_last_release_is_rebuilt(upgraded):
    assert [row[1] for row in upgraded.table()] == ["Anna", "Boris", "Chen"]
    assert not upgraded.results()["final"]
    upgraded("grade", "--no-wait")
    assert not upgraded.jobs
    assert upgraded.table() == [
        (1, "Boris", 75, "one: frozen home"),
        (2, "Anna", 25, ""),
        (None, "Chen", 0, "absent"),
    ]
    assert upgraded.results()["final"]


def test_a_task_that_the_last_release_had_already_dropped_is_asked_for(upgraded):
    journal = [
        each for each in upgraded.grading.book.journal.entries if each["kind"] != "task rules"
    ]
    share.JOURNAL.unlink()
    (share.OWN / "tasks/.grading.json").write_text("[]")
    upgraded.steward.scribe.journal = Journal(share.JOURNAL)
    upgraded.steward.scribe.journal.add(journal)
    upgraded.restart_the_steward()
    assert "tasks/practice/one is no longer on the share" in upgraded.results()["cautions"][0]


def test_a_wipe_is_refused_on_a_collection_of_the_last_release_that_left_someone_out(upgraded):
    with pytest.raises(OlympiadError, match=f"lacks the work of someone who had {BORIS}"):
        wipe_may_go_on(upgraded)
    upgraded("collect", again := upgraded.hall.folder / "again")
    assert read(again / BORIS / "work") == {"one/a.ipynb": "never handed in"}
    assert {each.name for each in again.glob("seat-*")} == {ANNA, BORIS, CHEN}
    assert wipe_may_go_on(upgraded) == [again]


def test_a_report_shows_no_details_from_a_collection_of_the_last_release(upgraded, monkeypatch):
    """That release took every column of the roster that did not look private to it."""
    old, read_manifest = upgraded.hall.folder / "day-1", Manifest.read

    def with_details(folder):
        (manifest := read_manifest(folder)).entrants[ANNA].details = {"Diagnosis": "dyslexia"}
        return manifest

    monkeypatch.setattr(Manifest, "read", with_details)
    assert upgraded.hall.contest.command("report", old).status == 0
    page = (old.with_name("day-1-report") / f"{ANNA}.html").read_text()
    assert ("Anna" in page, "dyslexia" in page) == (True, False)
