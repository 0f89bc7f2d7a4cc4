import json
import os
import time

import pytest

from olympiad.marshal.steward import homes, snapshots, store
from olympiad.marshal.steward.snapshots import Camera
from olympiad.marshal.steward.store import Store

MUCH = 10**6


def notebook(source):
    return json.dumps({"cells": [{"source": source}]})


@pytest.fixture
def camera(tmp_path):
    (tmp_path / "home").mkdir()
    return Camera("seat-01", tmp_path / "home", Store(tmp_path / "store"))


def texts(camera, files):
    return {path: camera.store.content(file["sha256"]).read_text() for path, file in files.items()}


def shoot(camera, budget=MUCH, **files):
    for name, text in files.items():
        (camera.home / name.replace("_", ".")).write_text(text)
    time.sleep(0.002)  # Snapshots are named by the millisecond.
    camera.passing(budget, MUCH)
    return camera.store.latest()


def test_nothing_outside_the_home_is_read_and_nothing_in_it_stops_the_rest(camera, tmp_path):
    home = camera.home
    (tmp_path / "outside").write_text("another's")
    (home / "file").symlink_to(tmp_path / "outside")
    (home / "folder").symlink_to(tmp_path)
    os.mkfifo(home / "pipe")
    with (home / "sparse").open("w") as file:
        file.truncate(2**40)
    (home / "/".join("d" * 40)).mkdir(parents=True)
    (home / "a\nb").write_text("work")
    kept = camera.pin("x", MUCH)
    assert texts(camera, kept.files) == {"a\nb": "work"}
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


def test_a_flood_of_files_hides_nothing_above_it(camera, monkeypatch):
    monkeypatch.setattr(homes, "MOST_ENTRIES", 10)
    (camera.home / "data").mkdir()
    for number in range(20):
        (camera.home / f"data/{number}").touch()
    latest = shoot(camera, z_ipynb=notebook("1"))
    assert ("z.ipynb" in latest.files, latest.notes) == (True, {"data": "too many files"})


def test_what_its_owner_has_locked_is_kept_as_it_was(camera, monkeypatch):
    before = shoot(camera, a="work")
    monkeypatch.setattr(homes, "survey", lambda _: homes.Listing(notes={"": "unreadable"}))
    assert shoot(camera).files == camera.pin("x", MUCH, time.time()).files == before.files


def test_a_full_share_fails_a_freeze_and_does_not_thin_it(camera, monkeypatch):
    (camera.home / "a").write_text("work")
    monkeypatch.setattr(store, "_RESERVE", 2**60)
    with pytest.raises(OSError, match="nearly full"):
        camera.pin("x", MUCH)
    assert not camera.store.has("x")


def test_an_unchanged_file_is_not_read_again(camera, monkeypatch):
    monkeypatch.setattr(snapshots.time, "time", lambda real=time.time: real() + 5)
    first = shoot(camera, a="1")
    monkeypatch.delattr(Store, "put")
    assert shoot(camera) == first


@pytest.mark.parametrize("damage", ["", notebook("work")[:-3], notebook("")])
def test_a_damaged_notebook_never_displaces_the_last_good_one(camera, damage):
    shoot(camera, a_ipynb=notebook("work"))
    shoot(camera, a_ipynb=damage)
    kept = camera.pin("x", MUCH)
    assert texts(camera, kept.files) == {"a.ipynb": notebook("work")}
    assert texts(camera, kept.aside) == {"a.ipynb": damage}


def test_what_comes_after_the_deadline_is_set_aside_whatever_its_mtime(camera, monkeypatch):
    monkeypatch.setattr(snapshots, "GRACE_SECONDS", 0)
    shoot(camera, changed="in time", deleted="in time", touched="in time")
    (camera.home / "last").write_text("in time")
    time.sleep(0.03)  # The kernel's file times move in ticks.
    deadline = time.time()
    time.sleep(0.03)
    (camera.home / "deleted").unlink()
    shoot(camera, changed="late", new="late", touched="in time")
    os.utime(camera.home / "changed", (0, 0))
    kept = camera.pin("x", MUCH, deadline)
    assert texts(camera, kept.files) == dict.fromkeys(
        ["changed", "deleted", "last", "touched"], "in time"
    )
    assert texts(camera, kept.aside) == {"changed": "late", "new": "late"}


def test_history_stays_within_its_bounds_and_keeps_what_is_pinned(camera, monkeypatch):
    monkeypatch.setattr(store, "MOST_SNAPSHOTS", 10)
    shoot(camera, a="frozen")
    camera.pin("deadline", MUCH)
    for number in range(40):
        latest = shoot(camera, budget=1000, a=f"{number:{200 if number < 20 else 2}}")
        assert sum(path.stat().st_size for path in camera.store.folder.glob("contents/*")) <= 1006
    every = list(camera.store.every())
    assert 5 < len(every) <= 10 + 1
    assert all(camera.store.is_sound(sha256) for each in every for sha256 in each.contents)
    assert texts(camera, latest.files) == {"a": "39"}
    assert texts(camera, camera.store.pinned("deadline").files) == {"a": "frozen"}
