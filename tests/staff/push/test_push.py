"""`olympiad push` and the steward's side of it, in one process."""

import json
import os
import random
import shutil
import stat
import tarfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from olympiad.marshal.storage import share, wipe
from olympiad.marshal.tasks.model.packs import PACK_BYTES, PACK_FILES, write_push
from olympiad.marshal.tasks.model.pushed import Changes
from olympiad.staff.push import send, stream
from tests.staff.push.conftest import read, write

LARGE = random.Random(0).randbytes(5 * 2**20 + 17)


def test_only_what_changed_is_sent_and_a_dry_run_sends_nothing(hall):
    hall.push({"datasets/big": LARGE, "datasets/a.csv": "1", "datasets/old/b": "2", "models/m": ""})
    assert "matches" in hall.push()
    assert hall.sent == 0

    shutil.rmtree(hall.folder / "datasets/old")
    write(hall.folder, {"datasets/a.csv": "3", "datasets/Задача №1\n.txt": "4"})
    os.utime(hall.folder / "datasets/big")
    told = json.loads(hall("push", "--dry-run", "--json").out)
    assert (told["added"], told["changed"], told["removed"]) == (
        ["datasets/Задача №1\n.txt"],
        ["datasets/a.csv"],
        ["datasets/old/b"],
    )
    assert (hall.share / "datasets/a.csv").read_text() == "1"

    assert "1 added, 1 changed, 1 removed" in hall.push()
    assert hall.sent <= tarfile.RECORDSIZE
    assert {each.name for each in (hall.share / "datasets").iterdir()} == {
        each.name for each in (hall.folder / "datasets").iterdir()
    }
    assert hall.journal[-1]["what"] == "3 in datasets"
    hall.push()
    assert hall.sent == 0


def test_a_change_that_keeps_the_size_and_the_mtime_is_seen(hall):
    hall.push({"datasets/labels": "0"})
    before = (file := hall.folder / "datasets/labels").stat()
    file.write_text("1")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    hall.push()
    assert read(hall.share / "datasets") == {"labels": "1"}


NAMES = st.lists(st.sampled_from(["a", "b", "c d"]), min_size=1, max_size=3).map("/".join)
TREES = st.dictionaries(NAMES, st.sampled_from(["", "x", "y", "longer"]), max_size=5).map(
    lambda tree: {p: t for p, t in tree.items() if not any(o.startswith(f"{p}/") for o in tree)}
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TREES)
def test_the_share_follows_any_series_of_folders(hall, tree):
    """Each example starts from the share that the last has left, so files become folders."""
    for place in ("datasets", "tasks/day/one/data"):
        shutil.rmtree(hall.folder / place, ignore_errors=True)
        (hall.folder / place).mkdir(parents=True)
        write(hall.folder / place, tree)
    hall.push()
    assert read(hall.share / "datasets") == read(hall.share / "marshal/staged/day/one/data") == tree


def test_what_was_put_there_by_hand_stays_and_so_does_what_this_laptop_has_no_folder_for(hall):
    write(hall.share, {"datasets/own/by-hand": "kept", "marshal/tasks/day/by-hand": "kept"})
    hall.push({"datasets/own/pushed": "1", "models/m": "2", "tasks/day/a/statement.md": "3"})
    (hall.folder / "datasets/own/pushed").unlink()
    shutil.rmtree(hall.folder / "models")
    hall.push()
    assert read(hall.share / "datasets") == {"own/by-hand": "kept"}
    assert read(hall.share / "models") == {"m": "2"}
    assert set(read(hall.share / "marshal/staged/day")) == {"by-hand", "a/statement.md"}


def test_a_file_that_was_lost_or_changed_on_the_share_is_sent_again(hall):
    hall.push(files := {"datasets/a": "1", "datasets/b": "2", "datasets/c": "3"})
    for name in "ab":
        (hall.share / "datasets" / name).unlink()
    write(hall.share, {"datasets/b": "9"})
    os.utime(hall.share / "datasets/b", (2**32, 2**32))
    assert "2 changed" in hall.push()
    assert {f"datasets/{p}": text for p, text in read(hall.share / "datasets").items()} == files


@pytest.mark.parametrize("cut", [0, 300, 1024, 2**20, 4 * 2**20, -tarfile.RECORDSIZE - 2048])
def test_a_push_that_is_cut_off_shows_nothing_and_carries_on(hall, cut):
    hall.push({"datasets/a": "old"})
    write(hall.folder, {"datasets/a": "new", "datasets/big": LARGE, "datasets/z": "last"})
    hall.in_transit = lambda data: data[:cut]
    assert (done := hall("push")).status == 1
    assert "cut off" in done.err
    visible = {each.name for each in (hall.share / "datasets").iterdir()} - {".incoming"}
    assert (visible, (hall.share / "datasets/a").read_text()) == ({"a"}, "old")
    if cut not in range(1025):
        waiting = hall.share / "datasets/.incoming"
        assert not waiting.stat().st_mode & (stat.S_IRUSR | stat.S_IROTH)

    hall.in_transit = None
    hall.push()
    assert hall.sent < len(LARGE) - (cut % len(LARGE)) + 2**20 + 3 * tarfile.RECORDSIZE
    assert (hall.share / "datasets/big").read_bytes() == LARGE
    assert {each.name for each in (hall.share / "datasets").iterdir()} == {"a", "big", "z"}


def test_half_of_an_older_version_is_not_built_on_and_one_no_longer_wanted_is_dropped(hall):
    write(hall.folder, {"datasets/abandoned": "x", "datasets/big": LARGE})
    hall.in_transit = lambda data: data[: 3 * 2**20]
    hall("push")
    hall.in_transit = None
    (hall.folder / "datasets/abandoned").unlink()
    hall.push({"datasets/big": LARGE[::-1]})
    assert [each.read_bytes() for each in (hall.share / "datasets").iterdir()] == [LARGE[::-1]]


@pytest.mark.parametrize("content", [b"some words", LARGE + b"some words"], ids=["small", "large"])
def test_a_file_that_arrives_damaged_is_never_put_in_place(hall, content):
    write(hall.folder, {"datasets/a": content})
    hall.in_transit = lambda data: data.replace(b"some words", b"some worms")
    assert "datasets/a arrived damaged" in hall("push").err
    assert not (hall.share / "datasets/a").exists()
    hall.in_transit = None
    hall.push()
    assert (hall.share / "datasets/a").read_bytes() == content


def test_a_push_that_would_fill_the_share_is_refused(hall, monkeypatch):
    real = os.statvfs(hall.share)
    monkeypatch.setattr(os, "statvfs", lambda _: os.statvfs_result([*real[:4], 9, *real[5:]]))
    write(hall.folder, {"datasets/big": LARGE})
    assert "too little for the homes" in hall("push").err
    assert hall.sent == 0


def test_a_git_lfs_pointer_is_refused(hall):
    write(hall.folder, {"models/m.bin": "version https://git-lfs.github.com/spec/v1\n"})
    assert "models/m.bin is a Git LFS pointer" in hall("push").err
    assert not read(hall.share / "models")


def test_status_says_when_the_share_is_behind(hall, monkeypatch):
    async def no_seats(*_):
        return []

    monkeypatch.setattr("olympiad.staff.rounds.status.hall_status", no_seats)
    write(hall.folder, {"datasets/a": "1"})
    assert "behind the event folder by 1 file (datasets/a)" in hall("status").out
    hall.push()
    assert "behind" not in hall("status").out
    hall.contest.edit(**{"seats.models": ["a/b"]})
    assert "behind the event folder by new packages or models" in hall("status").out


def test_a_wipe_leaves_of_the_share_only_empty_folders_and_data_that_was_not_pushed(
    hall, monkeypatch
):
    monkeypatch.setattr(share, "HOMES", hall.share / "homes")
    hall.push({"datasets/ours/a": "1", "tasks/day/one/statement.md": "Sort."})
    anna = hall.contest.state.spec.places["seat-01"].home
    homes = {f"homes/{home}/deep/work": "w" for home in (anna, "left", "long-gone")}
    write(hall.share, homes | {"marshal/history/long-gone/x": "", "datasets/theirs": "kept"})
    emptied = wipe.wipe(former=["left", ".."])
    assert read(hall.share) == {"datasets/theirs": "kept"}
    assert {f"homes/{anna}", "marshal/tasks"} < set(emptied)
    assert wipe.is_retired()


@pytest.mark.parametrize("path", ["datasets/../homes/a", "homes/a", "datasets//a"])
def test_the_steward_writes_nothing_outside_the_areas(hall, monkeypatch, path):
    def misled(body, changes, packs):
        write_push(body, Changes(remove=[path]), [])

    write(hall.share, {"homes/a": "work"})
    write(hall.folder, {"datasets/a": "1"})
    monkeypatch.setattr(send, "write_push", misled)
    assert "is not in an area of the share" in hall("push").err
    assert read(hall.share / "homes") == {"a": "work"}


@pytest.mark.parametrize("text", ["", "longer than it was", "same size"])
def test_a_file_that_changes_while_it_is_sent_is_not_put_in_place(hall, monkeypatch, text):
    def meddling(*arguments):
        write(hall.folder, {"datasets/a": text})
        os.utime(hall.folder / "datasets/a", (1, 1))
        return stream.packs(*arguments)

    write(hall.folder, {"datasets/a": "the first"})
    monkeypatch.setattr(send, "packs", meddling)
    assert "datasets/a changed while it was being sent" in hall("push").err
    assert not read(hall.share / "datasets")


def test_files_of_every_size_around_a_packs_arrive_whole(hall):
    sizes = [0, 1, *(PACK_BYTES * times + more for times in (1, 2) for more in (-1, 0, 1)), 0]
    files = {f"{number}.bin": LARGE[number : number + size] for number, size in enumerate(sizes)}
    files |= {f"many/{number}": str(number).encode() for number in range(2 * PACK_FILES + 1)}
    hall.push({f"datasets/{name}": content for name, content in files.items()})
    assert {name: (hall.share / "datasets" / name).read_bytes() for name in files} == files
