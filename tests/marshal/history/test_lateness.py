"""What is frozen at a deadline when the home has changed since, and what is said of it."""

import shutil
import time
from pathlib import Path

import pytest

from olympiad.marshal.history import snapshots
from olympiad.marshal.history.cut import Cut, unsealed
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.marshal.history.snapshots import Snapshotter
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import disk
from tests.marshal.homes import MUCH, moment, notebook, texts, write


@pytest.fixture
def snapshotter(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "GRACE_SECONDS", 0)
    (tmp_path / "home").mkdir()
    return Snapshotter("seat-01", tmp_path / "home", Store(tmp_path / "store"))


def freeze(snapshotter, deadline):
    kept = snapshotter.pin("x", MUCH, deadline)
    return texts(snapshotter.store, kept.files), texts(snapshotter.store, kept.aside), kept


def test_a_home_that_stopped_in_time_is_frozen_with_nothing_to_say(snapshotter):
    write(snapshotter.home, {"out/a": "old", "gone": "1"})
    snapshotter.take(MUCH, MUCH)
    write(snapshotter.home, {"out/a": "new"})
    (snapshotter.home / "gone").unlink()
    (snapshotter.home / "out").rename(snapshotter.home / "final")
    files, aside, kept = freeze(snapshotter, moment())
    assert (files, aside, list(differences(kept))) == ({"final/a": "new"}, {}, [])


@pytest.mark.parametrize("was_snapshotted", [True, False])
def test_a_folder_renamed_into_place_late_is_set_aside(snapshotter, was_snapshotted):
    write(snapshotter.home, {"out/answer": "chosen"})
    snapshotter.take(MUCH, MUCH)
    write(snapshotter.home, {"other/answer": "better", "other/deep/more": "extra"})
    if was_snapshotted:
        snapshotter.take(MUCH, MUCH)
    deadline = moment()
    shutil.rmtree(snapshotter.home / "out")
    (snapshotter.home / "other").rename(snapshotter.home / "out")
    files, aside, kept = freeze(snapshotter, deadline)
    assert {path: text for path, text in files.items() if "out" in path} == {"out/answer": "chosen"}
    assert ("other/answer" in files) == was_snapshotted
    assert aside == {"out/answer": "better", "out/deep/more": "extra"}
    assert kept.notes["out"] == "moved late"


def test_a_late_move_that_a_later_write_hides_is_a_doubt(snapshotter):
    write(snapshotter.home, {"other/answer": "in time"})
    deadline = moment()
    (snapshotter.home / "other").rename(snapshotter.home / "out")
    write(snapshotter.home, {"out/log": "late"})
    files, _, kept = freeze(snapshotter, deadline)
    assert (files, kept.doubts["out"]) == ({"out/answer": "in time"}, "perhaps moved late")


@pytest.mark.parametrize(("first", "then"), [("out", "out/a"), ("out/a", "out")])
def test_a_file_and_a_folder_of_one_name_are_never_both_kept(snapshotter, first, then):
    write(snapshotter.home, {first: "first"})
    snapshotter.take(MUCH, MUCH)
    shutil.rmtree(snapshotter.home / "out") if "/" in first else (snapshotter.home / "out").unlink()
    write(snapshotter.home, {then: "then"})
    deadline = moment()
    write(snapshotter.home, {"log": "late"})
    files, aside, kept = freeze(snapshotter, deadline)
    assert (files, aside, kept.notes) == ({then: "then"}, {"log": "late"}, {"log": "changed late"})


def test_a_file_that_changes_while_it_is_copied_does_not_pass_for_one_in_time(
    snapshotter, monkeypatch
):
    def copy(source, target, size):
        (snapshotter.home / "answer").write_text("late")
        target.write(source.read())

    write(snapshotter.home, {"answer": "good"})
    snapshotter.take(MUCH, MUCH)
    deadline = moment()
    monkeypatch.setattr(disk, "clone", lambda *_: False)
    monkeypatch.setattr(disk, "copy", copy)
    assert freeze(snapshotter, deadline)[:2] == ({"answer": "good"}, {"answer": "late"})


def test_a_file_deleted_between_its_listing_and_its_copy_is_missed_aloud(snapshotter, monkeypatch):
    def clone(*_):
        (snapshotter.home / "longer").unlink(missing_ok=True)

    write(snapshotter.home, {"a.py": "1", "longer": "kept before"})
    snapshotter.take(MUCH, MUCH)
    deadline = moment()
    monkeypatch.setattr(disk, "clone", clone)
    files, _, kept = freeze(snapshotter, deadline)
    assert (files["longer"], kept.notes) == ("kept before", {"longer": "perhaps deleted late"})


def test_a_notebook_emptied_in_time_and_filled_late_is_frozen_as_its_last_good_one(snapshotter):
    for text in (notebook("work"), ""):
        write(snapshotter.home, {"a.ipynb": text})
        moment()
        snapshotter.take(MUCH, MUCH)
    deadline = moment()
    write(snapshotter.home, {"a.ipynb": notebook("late")})
    assert freeze(snapshotter, deadline)[0] == {"a.ipynb": notebook("work")}


def test_once_a_home_is_cut_nothing_that_follows_matters(snapshotter):
    write(snapshotter.home, {"a.ipynb": notebook("old"), "same": "1"})
    snapshotter.take(MUCH, MUCH)
    write(snapshotter.home, {"a.ipynb": notebook("in time")})
    Cut(snapshotter, "x").make(MUCH, moment())
    shutil.rmtree(snapshotter.home)
    write(snapshotter.home, {"a.ipynb": notebook("late")})
    snapshotter.take(1, MUCH)  # So small a history would drop all else.
    assert unsealed(snapshotter.store) == ["x"]
    Cut(snapshotter, "x").seal()
    kept = snapshotter.store.pinned("x")
    assert texts(snapshotter.store, kept.files) == {"a.ipynb": notebook("in time"), "same": "1"}
    assert (list(differences(kept)), unsealed(snapshotter.store)) == ([], [])


def test_what_matters_most_is_cut_first(snapshotter, monkeypatch):
    def clone(source, _):
        order.append(
            str(Path(f"/proc/self/fd/{source.fileno()}").resolve().relative_to(snapshotter.home))
        )

    order = []
    snapshotter = Snapshotter(
        snapshotter.seat, snapshotter.home, snapshotter.store, required=["*/answer.csv"]
    )
    write(snapshotter.home, {f"a/{n}.jpg": "" for n in range(600)})
    write(
        snapshotter.home, {"z/z/answer.csv": "1,2", "z/x.py": "1", "z/notes": "", "m": "0" * 2**25}
    )
    monkeypatch.setattr(disk, "clone", clone)
    Cut(snapshotter, "x").make(2**26, moment())
    assert order[:2] == ["z/x.py", "z/z/answer.csv"]
    assert order.index("z/notes") < order.index("m") < len(order) - 100


@pytest.mark.parametrize("ahead", [-30, 30])
def test_a_share_whose_clock_is_wrong_moves_no_deadline(snapshotter, monkeypatch, ahead):
    write(snapshotter.home, {"early": "1"})
    time.sleep(0.1)  # The skew is known only to within the time that a write takes.
    deadline = time.time() - ahead
    time.sleep(0.1)
    write(snapshotter.home, {"late": "2"})
    monkeypatch.setattr(time, "time", lambda real=time.time: real() - ahead)
    assert freeze(snapshotter, deadline)[:2] == ({"early": "1"}, {"late": "2"})


def test_a_flood_of_notes_is_counted():
    notes = {f"data/{n}": "too large" for n in range(50)} | {"a": "a link"}
    assert list(differences(Snapshot(0, "seat-01", notes=notes))) == [
        ("a", "a link; not collected", False),
        ("data", "50 entries, each: too large; not collected", True),
    ]
