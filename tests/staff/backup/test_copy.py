"""The backup host's script, with real rsync between local folders."""

import os
import shutil
import subprocess
import time
from importlib.resources import files

import pytest

from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.marshal.history.store import Store
from olympiad.marshal.journal.journal_file import Journal
from tests.marshal.homes import put

pytestmark = pytest.mark.skipif(
    not (shutil.which("rsync") and shutil.which("flock")), reason="needs rsync and flock"
)


class Pair:
    """A share, and the folder of its copy."""

    def __init__(self, root):
        self.root, self.own, self.latest = root, root / "marshal", root / "copy/latest"
        (root / "receipts").symlink_to("marshal/backup")
        (root / "incoming").symlink_to("marshal/incoming")
        self.new_share()

    def new_share(self):
        shutil.rmtree(self.own, ignore_errors=True)
        (self.own / "backup").mkdir(parents=True)
        (self.own / "backup/heartbeat").write_text(f"{time.time()}\n")
        self.journal, self.store = Journal(self.own / "journal.jsonl"), self.history(self.own)

    def history(self, folder):
        return Store(folder / "history/home")

    def save(self, text, pin=None):
        time.sleep(0.002)  # Snapshots are named by the millisecond.
        sha256, size = put(self.store, text.encode())
        file = {"sha256": sha256, "size": size, "mtime": 0, "stamp": [0, 0, 0]}
        self.store.save(Snapshot(time.time(), "seat-01", {"a.py": file}), pin)

    def texts(self, folder):
        """Of each snapshot there. It fails if one names what is not."""
        store = self.history(folder)
        found = [store.content(each.files["a.py"]["sha256"]).read_text() for each in store.every()]
        assert len(found) == len(list(store.folder.rglob("*[0-9].json")))
        return sorted(found)

    def start(self, action, **environment):
        script = files("olympiad.components.backup") / "copy.sh"
        command = ["bash", script, self.root / "copy", f"{self.root}/", action]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)

    def run(self, action="pull", status=0):
        with self.start(action) as script:
            out, err = script.communicate()
        assert script.returncode == status, err
        return out + err

    def pull_with(self, meanwhile, before):
        """`meanwhile` happens just before the rsync with that number."""
        (wrapper := self.root / "bin/rsync").parent.mkdir(exist_ok=True)
        real = shutil.which("rsync")
        wrapper.write_text(f'#!/bin/sh\necho\nread -r _\nexec {real} "$@" >&2\n')
        wrapper.chmod(0o755)
        with self.start("pull", PATH=f"{wrapper.parent}:{os.environ['PATH']}") as script:
            for number, _ in enumerate(script.stdout):
                if number == before:
                    meanwhile()
                print(file=script.stdin, flush=True)

    @property
    def receipt(self):
        return (self.own / "backup/receipt").read_text().splitlines()


@pytest.fixture
def pair(tmp_path):
    pair = Pair(tmp_path)
    pair.save("first")
    pair.run()
    return pair


def test_it_holds_the_journal_history_frozen_work_and_tasks_and_sends_back_the_heartbeat(pair):
    pair.save("frozen", pin="day-1-100.000")
    pair.journal.add([{"id": "a", "kind": "login", "at": 1}])
    kept = ("tasks/day-1/statement.md", "grading/hand-ins/1/a.ipynb", "grading/runs/1/log.txt")
    kept += ("exchanges/day-1/home.jsonl",)
    for path in (*kept, "released/day-1/a", "history/home/drafts/a", "grading/drafts/a"):
        (pair.own / path).parent.mkdir(parents=True, exist_ok=True)
        (pair.own / path).write_text("text")
    (pair.own / "backup/heartbeat").write_text("123.000\n")
    pair.run()
    assert pair.texts(pair.latest) == ["first", "frozen"]
    assert (pair.latest / "journal.jsonl").read_bytes() == (pair.own / "journal.jsonl").read_bytes()
    assert {(pair.latest / path).read_text() for path in kept} == {"text"}
    assert not [*pair.latest.rglob("released"), *pair.latest.rglob("drafts")]
    assert pair.receipt == ["123.000", ""]


def test_what_is_thinned_leaves_it_and_what_stays_is_stored_once(pair):
    pair.save("second")
    pair.store.thin(1)
    for _ in range(3):
        pair.run()
    copies = list((pair.root / "copy/copies").iterdir())
    assert [pair.texts(each) for each in copies] == [["second"]] * 3
    assert [each.stat().st_nlink for each in pair.latest.glob("history/home/contents/*")] == [3]


@pytest.mark.parametrize("before", range(1, 5))
@pytest.mark.parametrize("change", ["saved", "thinned", "erased"])
def test_it_is_whole_whenever_the_share_changes(pair, change, before):
    def meanwhile():
        pair.save("third")
        if change == "thinned":
            pair.store.thin(1)
        if change == "erased":
            shutil.rmtree(pair.own)

    pair.save("second")
    pair.pull_with(meanwhile, before)
    assert pair.texts(pair.latest)


def test_a_new_share_does_not_touch_it_and_is_told_why(pair):
    made = pair.receipt[0]
    pair.new_share()
    pair.journal.add({"id": str(n), "kind": "login", "at": n} for n in range(9))
    pair.save("begun again")
    pair.run(status=1)
    assert pair.texts(pair.latest) == ["first"]
    assert pair.receipt[0] == made
    assert "not the share that was copied. Run `olympiad backup restore`" in pair.receipt[1]


def test_nor_does_an_empty_share_or_one_that_was_set_back(pair):
    early = (journal := pair.own / "journal.jsonl").read_bytes()
    pair.journal.add([{"id": "a", "kind": "login", "at": 1}])
    pair.run()
    good = pair.latest.resolve()
    journal.write_bytes(early)
    assert "not the share that was copied" in pair.run(status=1)
    shutil.rmtree(pair.own)
    pair.own.mkdir()
    assert "the share has no journal" in pair.run(status=1)
    assert (pair.latest.resolve(), pair.texts(good)) == (good, ["first"])


def test_frozen_work_that_the_share_has_lost_is_kept(pair):
    pair.save("frozen", pin="day-1-100.000")
    pair.run()
    shutil.rmtree(pair.own / "history")
    pair.save("later")
    for _ in range(4):
        pair.run()
    assert pair.texts(pair.latest) == ["first", "frozen", "later"]


def test_a_copy_made_while_the_share_was_being_erased_is_made_up_from_older_ones(pair):
    shutil.rmtree(pair.store.folder / "contents")
    pair.run()
    pair.new_share()
    (pair.own / "incoming").mkdir()
    pair.run("push")
    assert pair.texts(pair.own / "incoming") == ["first"]
    assert (pair.own / "incoming/complete").read_text() == pair.run("check")


def test_a_share_that_was_not_lost_is_not_restored_unless_that_was_begun(pair):
    assert "is newer than its copy" in pair.run("check", status=1)
    (pair.own / "incoming").mkdir()
    pair.run("push")
    assert pair.run("check").strip() == pair.receipt[0]


def test_with_no_copy_there_is_nothing_to_restore(tmp_path):
    assert "holds no copy" in Pair(tmp_path).run("check", status=1)
