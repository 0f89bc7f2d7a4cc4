"""The edges of what a deadline keeps: stand-ins from the last snapshot, room, and a full share."""

from math import inf

import pytest

from olympiad.marshal.model.snapshot import Snapshot
from olympiad.marshal.steward import capture
from olympiad.marshal.steward.capture import Capture, Found, Limits
from olympiad.marshal.steward.cut import Cut
from olympiad.marshal.steward.drafts import leave_in_home
from olympiad.marshal.steward.rules import judge
from tests.marshal.homes import MUCH, moment, write
from tests.marshal.test_history import leave, snapshotter  # noqa: F401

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
    snapshotter,  # noqa: F811
    leave,  # noqa: F811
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
