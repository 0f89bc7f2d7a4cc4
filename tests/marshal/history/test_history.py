"""A home's history at its limits: floods of files, a full share, damage, and its own size."""

import errno
import os
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.errors import Refused
from olympiad.marshal.history import capture, drafts, snapshots, store
from olympiad.marshal.history.cut import Cut
from olympiad.marshal.history.model.allotment import allot
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.marshal.history.snapshots import Snapshotter
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import disk, homes
from tests.marshal.homes import MUCH, moment, notebook, texts, write

RELEASED = Path(__file__).with_name("history-1.tar.gz")
"""Written by the release b49ceda: `a.ipynb` saved as one, two and nothing, and a late `out`."""


@pytest.fixture
def snapshotter(tmp_path):
    (tmp_path / "home").mkdir()
    return Snapshotter("seat-01", tmp_path / "home", Store(tmp_path / "store"), ["*/answer.csv"])


@pytest.fixture
def leave(monkeypatch):
    """Leave the share so many bytes besides the last of its reserve. It cannot clone."""

    def leave(room):
        usage = SimpleNamespace(free=store._RESERVE // 64 + room)
        monkeypatch.setattr(store.shutil, "disk_usage", lambda _: usage)

    monkeypatch.setattr(disk, "clone", lambda *_: False)
    return leave


def shoot(snapshotter, files, budget=MUCH, largest=MUCH):
    write(snapshotter.home, files)
    moment()
    snapshotter.take(budget, largest)
    return snapshotter.store.latest()


def stored(snapshotter):
    return {path for path in snapshotter.store.folder.rglob("*") if path.is_file()}


def test_no_folder_crowds_out_another_and_precious_files_are_always_kept(snapshotter, monkeypatch):
    monkeypatch.setattr(homes, "MOST_ENTRIES", 30)
    work = ["data/0/solution.py", "data/9/answer.csv", "readme", "z/z/z/log", "z/z/z/plot"]
    write(
        snapshotter.home,
        {f"data/{n % 10}/{n}.jpg": "" for n in range(100)} | dict.fromkeys(work, ""),
    )
    kept = snapshotter.pin("x", MUCH)
    assert (kept.files.keys() >= set(work), len(kept.files)) == (True, 32)
    losses = [each.path for each in differences(kept) if each.is_loss]
    assert losses == [f"data/{n}" for n in range(10)]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(0, 30), min_size=5, max_size=5), st.integers(0, 100))
def test_an_allotment_wastes_nothing_and_gives_each_folder_its_share(counts, most):
    needs = dict(zip(["", "a", "b", "a/c", "a/c/d"], counts, strict=True))
    taken = allot({folder: range(need) for folder, need in needs.items()}, most)
    assert sum(taken.values()) == min(most, sum(counts))
    assert all(taken[folder] <= need for folder, need in needs.items())
    assert taken["b"] >= min(needs["b"], most // 3)
    assert taken["a/c/d"] >= min(needs["a/c/d"], most // 12)


def test_a_deadline_keeps_more_files_than_history_watches(snapshotter, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_WATCHED", 5)
    latest = shoot(snapshotter, {f"data/{n}": "" for n in range(20)})
    kept = snapshotter.pin("x", MUCH, moment())
    assert (len(latest.files), len(kept.files), kept.notes) == (5, 20, {})


def test_a_pass_that_is_out_of_time_keeps_the_notebook_and_leaves_the_rest(
    snapshotter, monkeypatch
):
    monkeypatch.setattr(capture, "_FIRST", 2)
    write(snapshotter.home, {f"data/{n}": "" for n in range(9)} | {"z/a.ipynb": notebook("1")})
    snapshotter.take(MUCH, MUCH, seconds=-1)
    assert snapshotter.store.latest().files.keys() == {"data/0", "data/1", "z/a.ipynb"}
    assert len(shoot(snapshotter, {}).files) == 10


@pytest.mark.parametrize("budget", [MUCH, 3000])
@pytest.mark.parametrize("damage", ["", notebook("x" * 2000)[:-9]])
def test_a_notebook_that_has_grown_large_keeps_its_protection(
    snapshotter, monkeypatch, budget, damage
):
    monkeypatch.setattr(drafts, "_LARGEST_PARSED", 1000)
    for text in ("small", large := "x" * 2000):
        shoot(snapshotter, {"a.ipynb": notebook(text)}, budget, largest=1000)
    write(snapshotter.home, {"a.ipynb": damage})
    kept = snapshotter.pin("x", MUCH, moment())
    last_held = large if budget == MUCH else "small"
    assert texts(snapshotter.store, kept.files) == {"a.ipynb": notebook(last_held)}
    assert kept.notes == {"a.ipynb": "damaged"}


def test_on_a_nearly_full_share_a_model_does_not_stop_the_notebook(snapshotter, leave):
    leave(1000)
    write(snapshotter.home, {"model.pt": "0" * 5000, "a.ipynb": notebook("1")})
    assert snapshotter.take(MUCH, MUCH) == ["model.pt"]
    assert texts(snapshotter.store, snapshotter.store.latest().files) == {"a.ipynb": notebook("1")}
    assert len(list(snapshotter.store.folder.glob("contents/*"))) == 1


@pytest.mark.parametrize("failing", ["copy", "write_whole"])
def test_a_pass_that_fails_leaves_nothing_behind(snapshotter, leave, monkeypatch, failing):
    def fail(*_):
        raise OSError(errno.EIO, "broken")

    shoot(snapshotter, {"a": "1"})
    before = stored(snapshotter)
    monkeypatch.setattr(disk, failing, fail)
    with pytest.raises(OSError, match="broken"):
        shoot(snapshotter, {"b": "2"})
    assert stored(snapshotter) == before


@pytest.mark.parametrize("fate", ["kept", "overwritten"])
def test_a_cut_with_no_room_for_a_model_keeps_the_rest_and_finishes_later(snapshotter, leave, fate):
    leave(1000)
    write(snapshotter.home, {"model.pt": "0" * 5000, "answer": "in time"})
    (cut := Cut(snapshotter, "x")).make(MUCH, deadline := moment())
    with pytest.raises(OSError, match=r"no room for 'model\.pt'"):
        cut.seal()
    write(snapshotter.home, {"answer": "late"})
    meanwhile = cut.in_place(MUCH, deadline).files
    assert meanwhile["model.pt"]["in_home"] == "model.pt"
    assert snapshotter.store.content(meanwhile["answer"]["sha256"]).read_text() == "in time"

    write(snapshotter.home, {"model.pt": "late"} if fate == "overwritten" else {})
    leave(MUCH)
    cut.seal()
    kept = snapshotter.store.pinned("x")
    model = {"model.pt": "0" * 5000} if fate == "kept" else {}
    assert texts(snapshotter.store, kept.files) == {"answer": "in time"} | model
    assert [each.path for each in differences(kept) if each.is_loss] == ["model.pt"] * (not model)


@pytest.mark.parametrize("what", ["*.json", "index/*"])
def test_a_damaged_latest_snapshot_stops_nothing(snapshotter, what):
    first = shoot(snapshotter, {"a": "1"})
    before = stored(snapshotter)
    shoot(snapshotter, {"a": "2"})
    (damaged,) = set(snapshotter.store.folder.glob(what)) - before
    damaged.write_bytes(b"")
    assert snapshotter.store.latest() == first
    assert texts(snapshotter.store, snapshotter.pin("x", MUCH, moment()).files) == {"a": "2"}
    assert texts(snapshotter.store, snapshotter.store.pinned("x").files) == {"a": "2"}
    assert texts(snapshotter.store, shoot(snapshotter, {}).files) == {"a": "2"}


def test_a_snapshot_from_a_later_release_is_not_taken_for_a_damaged_one(snapshotter):
    shoot(snapshotter, {"a": "1"})
    (snapshotter.store.folder / "9999999999.000.json").write_text('{"version": 3}')
    with pytest.raises(Refused, match="later release"):
        snapshotter.store.latest()


def test_a_snapshot_costs_what_has_changed_and_the_index_counts_as_history(snapshotter):
    def save(number):
        files["work"] = file | {"mtime": number}
        snapshotter.store.save(Snapshot(number, "seat-01", files))
        return sum(path.stat().st_size for path in stored(snapshotter))

    file = {"sha256": "0" * 64, "size": 0, "mtime": 0, "stamp": [1, 0, 1], "settled": True}
    files = {f"data/{number}": file for number in range(10_000)}
    first, *_, last = map(save, range(1, 12))
    assert last - first < first / 2
    snapshotter.store.thin(budget := (first + last) // 2)
    assert sum(path.stat().st_size for path in stored(snapshotter)) <= budget
    assert snapshotter.store.latest().files == files


def test_the_history_of_the_last_release_opens_whole_and_goes_on(snapshotter, monkeypatch):
    with tarfile.open(RELEASED) as tar:
        tar.extractall(snapshotter.store.folder, filter="data")
    held = {
        snapshotter.store.content(file["sha256"]).read_text()
        for *_, file in snapshotter.store.every_file()
    }
    assert held == {notebook("one"), notebook("two"), "", "in time", "late"}

    monkeypatch.setattr(store, "MOST_SNAPSHOTS", 2)
    assert shoot(snapshotter, {"a.ipynb": ""}).notes == {"a.ipynb": "damaged"}
    assert texts(snapshotter.store, snapshotter.store.latest().files) == {
        "a.ipynb": notebook("two")
    }
    frozen = snapshotter.store.pinned("day-1")
    assert texts(snapshotter.store, frozen.files) == {"a.ipynb": notebook("two"), "out": "in time"}
    assert texts(snapshotter.store, frozen.aside) == {"a.ipynb": "", "out": "late"}


def test_a_copy_between_two_filesystems_is_whole(tmp_path):
    (source := tmp_path / "source").write_bytes(data := bytes(range(256)) * 5000)
    with source.open("rb") as original, os.fdopen(os.memfd_create("copy"), "w+b") as target:
        disk.copy(original, target, len(data) - 1)
        target.seek(0)
        assert target.read() == data[:-1]
