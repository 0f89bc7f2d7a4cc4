"""The default copy's limits, with real rsync and a `df` that tells of a small disk."""

import os
import re
import shutil
import subprocess
import time
from importlib.resources import files

import pytest

from olympiad.config.stack.sections.backup import DISK_PARTS, FREE_PARTS
from olympiad.config.stack.values.quantities import MIB
from olympiad.marshal.history.capture import SOURCES
from olympiad.marshal.history.model.snapshot import Snapshot
from tests.marshal.homes import put
from tests.staff.backup.test_copy import Pair, pytestmark  # noqa: F401

DISK = 80 * MIB
"""The copy may take 20 MiB of it, and one pass chooses 15."""
DF = """#!/bin/bash
read -r others <"{root}/others"
echo; echo {size} $(({size} - others - $(du -sB1 "{root}/copy" | cut -f1)))
"""


class Small(Pair):
    def __init__(self, root):
        super().__init__(root)
        (df := root / "bin/df").parent.mkdir()
        df.write_text(DF.format(root=root, size=DISK))
        df.chmod(0o755)
        self.others_take(0)
        self.names = {}

    def others_take(self, size):
        (self.root / "others").write_text(f"{size}\n")

    def snapshot(self, sizes, pin=None):
        """`sizes` are in MiB, by `path` or `path@version`."""
        time.sleep(0.002)
        table = {}
        for name, size in sizes.items():
            data = name.encode().ljust(int(size * MIB))
            sha256, size = put(self.store, data)
            self.names[sha256] = name
            table[name.partition("@")[0]] = {"mtime": 0, "sha256": sha256, "size": size}
        self.store.save(Snapshot(time.time(), "seat-01", table), pin)

    def put(self, sizes):
        for path, size in sizes.items():
            (self.own / path).parent.mkdir(parents=True, exist_ok=True)
            (self.own / path).write_bytes(bytes(int(size * MIB)))

    def pull(self, status=0):
        with self.start("pull-what-fits", PATH=f"{self.root}/bin:{os.environ['PATH']}") as script:
            err = script.communicate()[1]
        assert script.returncode == status, err
        assert self.used <= DISK // DISK_PARTS
        return {self.names[each.name] for each in self.latest.glob("history/*/contents/*")}

    @property
    def used(self):
        return int(subprocess.check_output(["du", "-sB1", self.root / "copy"]).split()[0])

    def left_out(self):
        self.new_share()
        (self.own / "incoming").mkdir()
        return sorted(re.findall("left out: (.*)", self.run("push")))


@pytest.fixture
def small(tmp_path):
    return Small(tmp_path)


def test_the_script_and_the_program_agree_on_what_is_a_source_and_on_the_limits():
    script = (files("olympiad.components.backup") / "copy.sh").read_text()
    assert f"sources='{'|'.join(each[1:] for each in SOURCES)}'" in script
    assert f"disk_parts={DISK_PARTS} free_parts={FREE_PARTS}" in script


def test_with_room_it_holds_everything_once(small):
    small.snapshot({"a.py@1": 0, "model.pt": 2})
    small.snapshot({"a.py@2": 0})
    others = ("tasks/.grading.json", "grading/hand-ins/h/мой ответ.py", "grading/runs/r/out/#a b")
    small.put(dict.fromkeys(others, 1))
    for _ in range(4):
        assert small.pull() == {"a.py@1", "a.py@2", "model.pt"}
    assert [(small.latest / path).stat().st_nlink for path in others] == [3] * 3
    assert (small.receipt[1], small.left_out()) == ("", [])


def test_current_notebooks_and_hand_ins_come_before_anything_smaller(small):
    small.snapshot({"frozen.ipynb": 3, "frozen.pt": 30}, pin="day-1-100.000")
    for version in range(12):
        small.snapshot({f"a.ipynb@{version}": 1})
    small.snapshot({'my "best".ipynb': 4, "ответ.py": 2, **{f"{n}.png": 1.5 for n in range(9)}})
    small.put({"grading/hand-ins/h/a.npy": 4, "grading/runs/r/log": 0, "grading/runs/r/out": 9})
    small.put({"tasks/.grading.json": 0, "tasks/day-1/data": 9})
    held = small.pull()
    assert {"frozen.ipynb", 'my "best".ipynb', "ответ.py"} < held
    assert "frozen.pt" not in held
    assert (small.latest / "grading/hand-ins/h/a.npy").exists()
    assert not [*small.latest.glob("tasks"), *small.latest.glob("grading/runs/*")]
    assert (small.receipt[1], small.left_out()) == ("", ["grading/runs/r", "tasks"])


def test_new_notebooks_displace_large_files(small):
    small.snapshot({"model.pt": 14})
    assert small.pull() == {"model.pt"}
    small.snapshot({"model.pt": 14, "a.ipynb": 9})
    assert small.pull() == {"a.ipynb"}


def test_it_gives_way_when_something_else_fills_the_disk_and_never_takes_the_last_fifth(small):
    small.snapshot({"a.py": 1, "model.pt": 10})
    small.put({"tasks/a": 1})
    assert small.pull() == {"a.py", "model.pt"}
    small.others_take(others := 60 * MIB)
    assert small.pull() == {"a.py"}
    assert DISK - others - small.used >= DISK // FREE_PARTS

    small.others_take(70 * MIB)
    small.snapshot({"b.py": 1})
    assert small.pull(status=1) == {"a.py"}
    assert "too full for a copy" in small.receipt[1]
    assert small.left_out() == ["tasks"]


def test_a_notebook_that_does_not_fit_is_told_of_and_holds_up_nothing(small):
    small.snapshot({"a.py": 0, "huge.ipynb": 19})
    assert small.pull() == {"a.py"}
    assert small.receipt[1].startswith("1 notebooks, sources or hand-ins do not fit")


def test_another_share_does_not_touch_it(small):
    small.snapshot({"a.py": 0})
    small.pull()
    small.new_share()
    assert small.pull(status=1) == {"a.py"}
    assert "Run `olympiad backup restore`, or for a new event delete" in small.receipt[1]
    shutil.rmtree(small.root / "copy")
    assert small.pull() == set()


def test_the_exchanges_are_copied_as_they_grow_and_are_sent_back(small):
    path = "exchanges/day-1/home.jsonl"
    (small.own / path).parent.mkdir(parents=True)
    for text in ("one\n", "one\ntwo\n"):
        (small.own / path).write_text(text)
        small.pull()
        assert (small.latest / path).read_text() == text
    assert small.left_out() == []
    assert (small.own / "incoming" / path).read_text() == "one\ntwo\n"
