import os
import time

import pytest

from olympiad.marshal.history import cutter, freeze, snapshots, store
from olympiad.marshal.history.snapshots import Snapshotter
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import homes
from tests.marshal.homes import MUCH, notebook


@pytest.fixture
def snapshotter(tmp_path):
    (tmp_path / "home").mkdir()
    return Snapshotter("seat-01", tmp_path / "home", Store(tmp_path / "store"))


def texts(snapshotter, files):
    return {
        path: snapshotter.store.content(file["sha256"]).read_text() for path, file in files.items()
    }


def shoot(snapshotter, budget=MUCH, **files):
    for name, text in files.items():
        (snapshotter.home / name.replace("_", ".")).write_text(text)
    time.sleep(0.002)  # Snapshots are named by the millisecond.
    snapshotter.take(budget, MUCH)
    return snapshotter.store.latest()


def test_nothing_outside_the_home_is_read_and_nothing_in_it_stops_the_rest(snapshotter, tmp_path):
    home = snapshotter.home
    (tmp_path / "outside").write_text("another's")
    (home / "file").symlink_to(tmp_path / "outside")
    (home / "folder").symlink_to(tmp_path)
    os.mkfifo(home / "pipe")
    with (home / "sparse").open("w") as file:
        file.truncate(2**40)
    (home / "/".join("d" * 40)).mkdir(parents=True)
    (home / "a\nb").write_text("work")
    kept = snapshotter.pin("x", MUCH)
    assert texts(snapshotter, kept.files) == {"a\nb": "work"}
    assert sorted(kept.notes.values()) == [
        "a link",
        "a link",
        "not a file",
        "too deep",
        "too large",
    ]
    for swapped in ("file", "folder/outside", "pipe"):  # As if after it was listed.
        with (
            pytest.raises(OSError, match=r"link|directory|no longer"),
            homes.reading(home, swapped),
        ):
            pass
    with pytest.raises(OSError, match=r"link|directory"):
        homes.write_new(home, "folder/new", tmp_path / "outside")
    homes.clear(home)
    assert (list(home.iterdir()), (tmp_path / "outside").read_text()) == ([], "another's")


def test_a_flood_of_files_hides_nothing_above_it(snapshotter, monkeypatch):
    monkeypatch.setattr(homes, "MOST_ENTRIES", 10)
    (snapshotter.home / "data").mkdir()
    for number in range(20):
        (snapshotter.home / f"data/{number}").touch()
    latest = shoot(snapshotter, z_ipynb=notebook("1"))
    assert ("z.ipynb" in latest.files, latest.notes) == (True, {"data": "too many files"})


def test_what_its_owner_has_locked_is_kept_as_it_was(snapshotter, monkeypatch):
    before = shoot(snapshotter, a="work")
    monkeypatch.setattr(homes, "walk", lambda home: homes.Tree(home, notes={"": "unreadable"}))
    assert shoot(snapshotter).files == snapshotter.pin("x", MUCH, time.time()).files == before.files


def test_a_full_share_fails_a_freeze_and_does_not_thin_it(snapshotter, monkeypatch):
    (snapshotter.home / "a").write_text("work")
    monkeypatch.setattr(store, "_RESERVE", 2**60)
    with pytest.raises(OSError, match="nearly full"):
        snapshotter.pin("x", MUCH)
    assert not snapshotter.store.has("x")


def test_an_unchanged_file_is_not_read_again(snapshotter, monkeypatch):
    monkeypatch.setattr(snapshots.time, "time", lambda real=time.time: real() + 5)
    first = shoot(snapshotter, a="1")
    monkeypatch.delattr(homes, "reading")
    assert shoot(snapshotter) == first


@pytest.mark.parametrize("damage", ["", notebook("work")[:-3], notebook("")])
def test_a_damaged_notebook_never_displaces_the_last_good_one(snapshotter, damage):
    shoot(snapshotter, a_ipynb=notebook("work"))
    shoot(snapshotter, a_ipynb=damage)
    kept = snapshotter.pin("x", MUCH)
    assert texts(snapshotter, kept.files) == {"a.ipynb": notebook("work")}
    assert texts(snapshotter, kept.aside) == {"a.ipynb": damage}


def test_what_comes_after_the_deadline_is_set_aside_whatever_its_mtime(snapshotter, monkeypatch):
    for module in (cutter, freeze, snapshots):
        monkeypatch.setattr(module, "GRACE_SECONDS", 0)
    shoot(snapshotter, changed="in time", deleted="in time", touched="in time")
    (snapshotter.home / "last").write_text("in time")
    time.sleep(0.03)  # The kernel's file times move in ticks.
    deadline = time.time()
    time.sleep(0.03)
    (snapshotter.home / "deleted").unlink()
    shoot(snapshotter, changed="late", new="late", touched="in time")
    os.utime(snapshotter.home / "changed", (0, 0))
    kept = snapshotter.pin("x", MUCH, deadline)
    assert texts(snapshotter, kept.files) == dict.fromkeys(
        ["changed", "deleted", "last", "touched"], "in time"
    )
    assert texts(snapshotter, kept.aside) == {"changed": "late", "new": "late"}


def test_history_stays_within_its_bounds_and_keeps_what_is_pinned(snapshotter, monkeypatch):
    monkeypatch.setattr(store, "MOST_SNAPSHOTS", 10)
    shoot(snapshotter, a="frozen")
    snapshotter.pin("deadline", MUCH)
    for number in range(40):
        latest = shoot(snapshotter, budget=10_000, a=f"{number:{2000 if number < 20 else 2}}")
        stored = (path for path in snapshotter.store.folder.rglob("*") if path.is_file())
        assert sum(path.stat().st_size for path in stored) <= 10_000 + 500  # And what is pinned.
    every = list(snapshotter.store.every())
    assert 5 < len(every) <= 10 + 1
    assert all(snapshotter.store.is_sound(sha256) for each in every for sha256 in each.contents)
    assert texts(snapshotter, latest.files) == {"a": "39"}
    assert texts(snapshotter, snapshotter.store.pinned("deadline").files) == {"a": "frozen"}
