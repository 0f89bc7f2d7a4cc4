import csv
import errno
import hashlib
import json
import re
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from olympiad.marshal.hall import record
from olympiad.marshal.storage import share
from olympiad.staff.collect.manifest import Manifest
from olympiad.staff.collect.unpack import unpack
from olympiad.staff.collect.verify import verify

DAY = Path("day")


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def names(folder=Path()):
    return [path.name for path in folder.iterdir()]


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def over(hall):
    """A round that is over, in which each seat wrote a solution."""
    hall.start()
    for number in (1, 2, 3):
        hall.write(number, {"solution.py": f"answer {number}"})
    return hall


def test_each_seat_has_a_folder_with_its_work_as_of_a_real_deadline(hall, olympiad):
    files = {"solution.py": "a", "copy/of/it.py": "a", "empty": "", "big": "x" * 700_001}
    hall.write(1, files)
    hall.began = time.time() - 600
    hall.start()
    done = olympiad("collect", DAY)
    assert (done.status, hall.given, names()) == (0, ["collected"], ["day"])
    assert (held(DAY / "seat-01/work"), names(DAY / "seat-02")) == (files, ["work"])
    assert "seat-02\n  solution.py: required, but missing\n  the home: holds no files" in done.out
    assert "3 of 3 seats, 700.0 kB fetched" in done.err
    assert verify(DAY, done.out.split()[-1]).faults == []
    assert DAY.stat().st_mode & 0o077 == 0


def test_a_share_too_full_to_freeze_a_home_is_collected_from_the_home(hall, olympiad, monkeypatch):
    hall.write(1, files := {"solution.py": "a", "model.pt": "0" * 5000})
    hall.began = time.time() - 601
    hall.start()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    assert olympiad("collect", DAY).status == 0
    assert (held(DAY / "seat-01/work"), hall.store(1).content(sha256("a")).exists()) == (
        files,
        False,
    )


def test_what_a_collection_lacks_is_said_first_and_shows_in_the_exit_status(over, olympiad):
    for number in range(9):
        (over.home(2) / f"link-{number}").symlink_to("/")
    with (over.home(2) / "weights").open("w") as file:
        file.truncate(2**40)
    over.freeze()
    done = olympiad("collect", DAY)
    assert done.status == 1
    assert done.out.startswith("seat-02 INCOMPLETE\n  LACKS weights: too large; not collected\n")
    assert "Collected 2 of 3 seats in full; not seat-02" in done.out
    told = json.loads(olympiad("collect", "again", "--json").out)
    assert told["lacks"] == {"seat-02": ["weights: too large; not collected"]}


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("other")])
def test_a_content_that_the_share_has_lost_costs_that_file_alone(over, olympiad, harm):
    over.write(1, {"data.csv": "1,2"})
    over.freeze()
    harm(over.store(1).content(sha256("1,2")))
    done = olympiad("collect", DAY)
    assert (done.status, over.given) == (1, [])
    assert "LACKS work/data.csv: is missing or damaged on the share" in done.out
    assert (held(DAY / "seat-01"), verify(DAY).faults) == ({"work/solution.py": "answer 1"}, [])


def test_a_file_and_a_folder_of_one_name_are_both_collected(over, olympiad):
    over.write(1, {"out/a.csv": "inner", "was": "outer"})
    over.freeze()
    name = share.pin_name(run := record.fetch()[0].recorded.current, run.deadline())
    snapshot = over.store(1).pinned(name)
    snapshot.files["out"] = snapshot.files.pop("was")
    snapshot.aside = dict(snapshot.files)
    over.store(1).save(snapshot, name)
    assert olympiad("collect", DAY).status == 0
    entrant = Manifest.read(DAY).entrants["seat-01"]
    for part in ("work/", "set-aside/"):
        files = (each for each in entrant.files.items() if each[0].startswith(part))
        found = {file.original: (DAY / "seat-01" / path).read_text() for path, file in files}
        assert found == {"out": "outer", "out/a.csv": "inner", "solution.py": "answer 1"}
    assert entrant.flags[0].startswith("out: was a file and a folder")


def test_a_file_from_an_earlier_round_is_marked(over, olympiad, monkeypatch):
    over.write(1, {".bashrc": "x"})
    later = time.time() + 5000
    monkeypatch.setattr(time, "time", lambda: later)
    over.start("two", after=6000)
    over.freeze()
    told = json.loads(olympiad("collect", DAY, "--json").out)
    assert told["flags"]["seat-01"] == [
        "solution.py: required, but older than the round",
        "solution.py: is older than the round",
    ]
    assert all(file.older for file in Manifest.read(DAY).entrants["seat-01"].files.values())


def test_a_file_that_was_restored_after_the_deadline_is_flagged_and_set_aside(over, olympiad):
    over.write(1, {"b.py": "good"})
    with share.snapshotter("seat-01", over.spec.places["seat-01"]) as snapshotter:
        snapshotter.take(2**20, 2**20)
    (over.home(1) / "b.py").unlink()
    over.freeze()
    which = {"path": "b.py", "version": "770e6076", "sha256": sha256("good")}
    over.note("restore", 500, 2, **which, copy="b.restored-1.py")
    over.note("restore", 700, 1, **which, copy="b.restored-1.py")
    assert json.loads(olympiad("collect", DAY, "--json").out)["flags"] == {
        "seat-01": [
            "b.py: version 770e6076 was restored after the deadline, as b.restored-1.py, "
            "so it is not in the work; see set-aside"
        ]
    }
    assert held(DAY / "seat-01/set-aside") == {"b.restored-1.py": "good"}
    olympiad("report", DAY)
    assert Path("day-report/index.html").read_text().count("restored after the deadline") == 1


def test_nothing_that_we_add_tells_who_is_who(over, olympiad, monkeypatch):
    monkeypatch.setattr("olympiad.staff.collect.fetch.AT_ONCE", 1)
    over.write(1, {"a.restored-3fa9c1d2.py": "old", "a.restored-1.py": "new", "a-Copy1.py": "own"})
    over.write(2, {".config.before-reset-20270301T101500Z/x": "old", ".config/x": "new"})
    over.write(2, {".bashrc.before-reset-20270301T101500Z": "old"})
    over.note("extend", 100, 1, seconds=60)
    over.note("restore", 700, 2, path="b.py", version="3fa9c1d2")
    over.freeze()
    assert olympiad("collect", DAY, "--anonymous").status == 0
    everything = json.dumps(held(DAY))
    assert not re.search("seat-|nominal|restored|before-reset|3fa9c1d2", everything)
    with Path("day.key.csv").open(encoding="utf-8-sig") as file:
        key = {row["seat"]: row["id"] for row in csv.DictReader(file)}
    assert over.exported == sorted(key, key=key.get) != sorted(key)  # Folders have their times.
    assert held(DAY / key["seat-01"] / "work") == {
        "solution.py": "answer 1",
        "a-Copy1.py": "own",
        "a-Copy2.py": "new",
        "a-Copy3.py": "old",
    }
    assert set(held(DAY / key["seat-02"] / "work")) == {
        *("solution.py", ".bashrc", ".config/x", ".config/x-Copy1")
    }


def fail_from(hall, seat, error):
    """That seat's export fails, and after it the reading of the journal."""
    failing = []

    def before(name, which):
        if which == seat or (failing and not which):
            failing.append(name)
            raise error

    hall.before = before


def interrupt(hall, olympiad):
    hall.freeze()
    fail_from(hall, "seat-03", OSError("the steward is not running"))
    done = olympiad("collect", DAY)
    hall.before, hall.exported = lambda *_: None, []
    return done


def test_when_the_steward_goes_away_the_next_run_fetches_only_the_rest(over, olympiad):
    done = interrupt(over, olympiad)
    assert (done.status, names()) == (1, ["day.part"])
    assert "Run the same command to go on" in done.err
    assert olympiad("collect", DAY).status == 0
    assert (over.exported, names(), verify(DAY).faults) == (["seat-03"], ["day"], [])


def test_a_seat_is_fetched_again_if_its_files_or_its_deadline_changed(over, olympiad):
    interrupt(over, olympiad)
    Path("day.part/collection/seat-01/work/solution.py").write_text("forged")
    over.note("extend", 700, 2, seconds=60)
    over.freeze()
    assert olympiad("collect", DAY).status == 0
    assert (sorted(over.exported), verify(DAY).faults) == (list(over.spec.places), [])


def test_an_anonymous_collection_keeps_nothing_of_a_named_one_that_was_begun(over, olympiad):
    interrupt(over, olympiad)
    olympiad("collect", DAY, "--anonymous")
    assert not list(DAY.glob("seat-*"))


@pytest.mark.parametrize(("failures", "status"), [(1, 0), (2, 1)])
def test_a_seat_that_fails_is_tried_once_more_and_stops_no_other(over, olympiad, failures, status):
    def before(name, seat):
        if seat == "seat-02" and left:
            raise left.pop()

    over.freeze()
    left, over.before = [OSError("out of memory")] * failures, before
    done = olympiad("collect", DAY)
    assert (done.status, "seat-02 FAILED: out of memory" in done.out) == (status, bool(status))
    assert (held(DAY / "seat-03"), verify(DAY).faults) == ({"work/solution.py": "answer 3"}, [])


def test_a_round_that_is_extended_meanwhile_is_not_sealed(over, olympiad):
    def before(name, seat):
        if name == "read_journal" and over.exported:
            over.note("extend", 5000, 1, seconds=60)

    over.freeze()
    over.before = before
    assert "one was extended while it was being collected" in olympiad("collect", DAY).err
    assert not DAY.exists()


def test_a_full_disk_is_named_and_leaves_nothing(over, olympiad, monkeypatch):
    def until_full(stream, folder, *more):
        if folder.name == "seat-03":
            raise OSError(errno.ENOSPC, "No space left on device")
        return unpack(stream, folder, *more)

    over.freeze()
    monkeypatch.setattr("olympiad.staff.collect.fetch.unpack", until_full)
    done = olympiad("collect", DAY)
    assert (done.status, names()) == (1, [])
    assert "day: No space left on device. Nothing was kept; make room" in done.err


def test_it_takes_over_no_folder_that_is_anothers(over, olympiad):
    interrupt(over, olympiad)
    with FileLock("day.part/lock"):
        assert "another `olympiad collect` is writing" in olympiad("collect", DAY).err
    (mine := Path("other.part/notes.txt")).parent.mkdir()
    mine.write_text("mine")
    assert (olympiad("collect", "other").status, mine.read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [(b"\0\xff\0\n", 0, "line 3 is damaged"), (b'{"id": "x"}\n', 1, "line 3 does not follow")],
)
def test_the_journal_is_collected_as_it_is_and_its_flaws_told(over, olympiad, line, status, words):
    over.freeze()
    share.JOURNAL.write_bytes(data := share.JOURNAL.read_bytes() + line)
    for done in (olympiad(command, DAY) for command in ("collect", "verify", "report")):
        assert (done.status, words in done.out + done.err) == (status, True)
    assert (DAY / "journal.jsonl").read_bytes() == data
    pages = [page.read_text() for page in Path().glob("day-report/*")]
    assert [words in page for page in pages] == ([] if status else [True] * 4)


def test_a_collection_just_after_round_end_waits_for_that_to_take_effect(hall, olympiad):
    hall.began = time.time() - 599
    hall.start()
    assert olympiad("collect", DAY).status == 0
