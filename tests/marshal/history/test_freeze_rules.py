"""The edges of what a deadline keeps: stand-ins from the last snapshot, room, and a full share."""

from math import inf

import pytest

from olympiad.marshal.history import capture
from olympiad.marshal.history.capture import Capture, Found, Limits
from olympiad.marshal.history.cut import Cut
from olympiad.marshal.history.drafts import leave_in_home
from olympiad.marshal.history.freeze_rules import judge
from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.marshal.storage import disk
from tests.marshal.history.test_history import leave, snapshotter  # noqa: F401
from tests.marshal.homes import MUCH, moment, write

CUTOFF, EARLY, LATE, RENAMED = 10, [1, 1], [20, 20], [20, 1]
"""A time, and then a folder's ctime and mtime."""


def file(content, **more):
    return {"sha256": content, "stamp": [1, 1, 10**9], **more}


def judged(found, before, cutoff=CUTOFF):
    return judge(found, Snapshot(1, "seat", before), Snapshot(2, "seat"), cutoff)


def test_a_folder_whose_parent_did_not_change_was_not_moved():
    now = judged(Found({"a/x": file("x")}, folders={"": EARLY, "a": RENAMED}), {})
    assert (list(now.files), now.doubts, now.notes) == (["a/x"], {"a": "entries changed late"}, {})


def test_a_moved_folder_has_one_note_and_one_for_each_file_that_it_displaced():
    files = {"a/new": file("1"), "a/old": file("2")}
    now = judged(Found(files, folders={"": LATE, "a": RENAMED}), {"a/old": file("3")})
    assert (now.files, now.aside) == ({"a/old": file("3")}, files)
    assert now.notes == {"a": "moved late", "a/old": "changed late"}


@pytest.mark.parametrize("times", [RENAMED, LATE])
def test_what_is_gone_from_below_a_folder_that_may_have_moved_is_kept(times):
    now = judged(Found(folders={"": LATE, "a": times, "a/b": EARLY}), {"a/b/x": file("x")})
    assert (list(now.files), now.notes["a/b/x"]) == (["a/b/x"], "perhaps deleted late")


@pytest.mark.parametrize(
    ("old", "cutoff", "is_kept"),
    [(file("x"), inf, False), (file("x"), CUTOFF, True), (file("x", good=True), inf, True)],
)
def test_a_file_that_grew_too_large_has_a_stand_in_if_frozen_or_a_notebook(old, cutoff, is_kept):
    now = judged(Found(notes={"x": "too large"}, folders={"": EARLY}), {"x": old}, cutoff)
    assert now.files == ({"x": old} if is_kept else {})


def test_no_note_is_left_of_a_stand_in_that_a_folder_displaces():
    found = Found({"x/y": file("y")}, folders={"": LATE, "x": EARLY})
    now = judged(found, {"x": file("x")})
    assert (list(now.files), now.notes) == (["x/y"], {})


def test_sources_and_other_files_each_have_so_much_room_in_all(tmp_path):
    write(tmp_path, {"a": "1234", "b": "12345", "a.py": "1234", "b.py": "12345"})
    found = Capture(tmp_path, Limits(8), leave_in_home).whole()
    assert sorted(found.files) == ["a", "a.py"]
    assert found.notes == dict.fromkeys(("b", "b.py"), "too large")


@pytest.mark.parametrize(("size", "notes"), [(11, {}), (15, {"b": "too large"})])
def test_a_file_that_swells_after_it_is_listed_cannot_fill_the_share(
    tmp_path, monkeypatch, size, notes
):
    def copy(*arguments):
        if arguments[0] == "a":
            write(tmp_path, {"b": "x" * size})
        return leave_in_home(*arguments)

    monkeypatch.setattr(capture, "_QUICK", 8)
    write(tmp_path, {"a": "1", "b": "12"})
    found = Capture(tmp_path, Limits(MUCH), copy).whole()
    assert (found.notes, "b" in found.files) == (notes, not notes)


@pytest.mark.parametrize("lost", ["not described", "not stored"])
def test_on_a_full_share_a_cut_that_is_not_wholly_stored_is_read_in_the_home(
    snapshotter,
    leave,
    lost,
):
    leave(1000)
    write(snapshotter.home, {"model.pt": "0" * 5000, "a": "one", "b": "two"})
    (cut := Cut(snapshotter, "x")).make(MUCH, deadline := moment())
    if lost == "not stored":
        with pytest.raises(OSError, match="no room"):
            cut.seal()
        next((snapshotter.store.folder / "contents").iterdir()).unlink()
    files = cut.in_place(MUCH, deadline).files
    assert sorted(each["in_home"] for each in files.values()) == ["a", "b", "model.pt"]


def test_a_file_that_cannot_be_read_has_a_stand_in_and_keeps_its_note():
    now = judged(Found(notes={"x": "unreadable"}, folders={"": EARLY}), {"x": file("x")})
    assert (list(now.files), now.notes) == (["x"], {"x": "unreadable"})


def test_a_file_that_changes_as_it_is_copied_is_noted_and_is_read_again_next_time(tmp_path):
    def copy(*arguments):
        write(tmp_path, {"a": "longer"})
        return leave_in_home(*arguments)

    write(tmp_path, {"a": "1"})
    found = Capture(tmp_path, Limits(MUCH), copy).whole()
    assert (found.notes, found.files["a"]["settled"]) == ({"a": "being written"}, False)


def test_a_file_that_is_deleted_before_there_is_room_for_it_is_noted(tmp_path):
    found = Found(notes={"a": "no room"}, left_out={"a": [1, 1, 1]})
    Capture(tmp_path, Limits(MUCH), leave_in_home).complete(found)
    assert found == Found(notes={"a": "gone before there was room"})


def test_a_cut_that_is_sealed_counts_as_made(snapshotter):
    cut = Cut(snapshotter, "x")
    assert not cut.is_made
    cut.make(MUCH, moment())
    assert cut.is_made
    cut.seal()
    assert cut.is_made


def test_a_folder_that_moved_late_takes_nothing_beside_it_aside():
    now = judged(Found({"a/x": file("x"), "y": file("y")}, folders={"": LATE, "a": RENAMED}), {})
    assert (list(now.files), list(now.aside)) == (["y"], ["a/x"])


def test_what_was_deleted_in_time_stays_deleted_when_a_folder_above_changes_late():
    now = judged(Found(folders={"": LATE, "a": EARLY}), {"a/x": file("x")})
    assert (now.files, now.notes) == ({}, {})


def test_a_cuts_copies_are_on_the_disk_before_its_record_is(snapshotter, monkeypatch):
    flushed = []
    monkeypatch.setattr(disk, "sync", lambda paths: flushed.extend(p.read_bytes() for p in paths))
    write(snapshotter.home, {"a": "work"})
    Cut(snapshotter, "x").make(MUCH, moment())
    assert (flushed[0], b"deadline" in flushed[1]) == (b"work", True)


def test_a_cut_that_fails_leaves_nothing_behind(snapshotter, monkeypatch):
    def sync(_):
        raise OSError("broken")

    monkeypatch.setattr(disk, "sync", sync)
    write(snapshotter.home, {"a": "work"})
    with pytest.raises(OSError, match="broken"):
        Cut(snapshotter, "x").make(MUCH, moment())
    assert not list(snapshotter.store.folder.glob("cuts/*"))


def test_the_home_itself_is_never_taken_to_have_moved():
    now = judged(Found({"x": file("x")}, folders={"": RENAMED}), {})
    assert (list(now.files), now.doubts) == (["x"], {"": "entries changed late"})


def test_a_file_that_is_replaced_after_its_listing_has_its_folder_looked_at_again(tmp_path):
    def copy(*arguments):
        if arguments[0] == "a":
            moment()
            write(tmp_path, {"new": "34"})
            (tmp_path / "new").replace(tmp_path / "b")
        return leave_in_home(*arguments)

    write(tmp_path, {"a": "1", "b": "12"})
    found = Capture(tmp_path, Limits(MUCH), copy).whole()
    assert found.folders[""][0] == tmp_path.stat().st_ctime


def test_what_a_seal_copies_is_flushed_too(snapshotter, leave, monkeypatch):
    leave(1000)
    write(snapshotter.home, {"model.pt": "0" * 5000})
    (cut := Cut(snapshotter, "x")).make(MUCH, moment())
    leave(MUCH)
    flushed = []
    monkeypatch.setattr(disk, "sync", lambda paths: flushed.extend(p.read_bytes() for p in paths))
    cut.seal()
    assert b"0" * 5000 in flushed
