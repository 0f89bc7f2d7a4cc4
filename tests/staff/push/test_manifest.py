"""The share's manifest. manifest_1/ has what release 2e9cd85 wrote when it pushed FILES."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from olympiad.marshal.grading.rules import read_rules
from olympiad.marshal.tasks import manifest
from tests.staff.push.conftest import read, write

OLD = Path(__file__).parent / "manifest_1"
FILES = {
    "datasets/a/é.csv": "1",
    "datasets/b": "2",
    "tasks/day/one/statement.md": "Sort.",
    "tasks/day/one/task.yaml": "{run: a.ipynb, output: o}",
    "tasks/day/one/data/x": "public",
    "tasks/day/one/data/in/y": "more",
    "tasks/day/one/jury/data/x": "hidden",
    "tasks/day/one/jury/score.py": "scorer",
    "tasks/day/one/jury/solutions/a.ipynb": "best",
    "tasks/day/two/statement.md": "Guess.",
    "tasks/day/two/task.yaml": "submit: o",
    "tasks/day/two/data/x": "1",
    "tasks/day/two/jury/score.py": "other",
}


def digests():
    return {key: replace(rules, files="", reason="") for key, rules in read_rules().items()}


@pytest.fixture
def upgraded(hall):
    hall.push(FILES)
    shutil.rmtree(hall.share / "marshal/pushed")
    write(hall.share / "marshal", {"pushed/manifest.json": (OLD / "manifest.json").read_bytes()})
    write(hall.share / "marshal", {"tasks/.grading.json": (OLD / "grading.json").read_bytes()})
    return hall


def test_with_manifest_1_nothing_is_sent_again_and_what_it_names_is_still_removed(upgraded):
    old = json.loads((OLD / "manifest.json").read_text())["files"]
    assert {path: [*file] for path, file in manifest.read().items()} == old
    (upgraded.folder / "datasets/a/é.csv").unlink()
    assert "0 added, 0 changed, 1 removed" in upgraded.push()
    assert read(upgraded.share / "datasets") == {"b": "2"}
    assert manifest.read().keys() == old.keys() - {"datasets/a/é.csv"}
    assert json.loads((upgraded.share / "marshal/pushed/manifest.json").read_text())["version"] > 1


def test_the_same_files_get_the_digests_that_the_last_release_gave_so_none_is_regraded(upgraded):
    before = digests()
    shutil.rmtree(upgraded.share / "marshal/pushed")
    (upgraded.share / "marshal/tasks/.grading.json").unlink()
    upgraded.push()
    assert digests() == before


@pytest.mark.parametrize("task", ["one", "two"])
def test_digests_that_a_push_carries_over_are_those_that_it_would_work_out(hall, task):
    hall.push(FILES)
    for path, text in {
        "statement.md": "Edited.",
        "jury/score.py": "mended",
        "jury/data/z": "more hidden",
        "data/x": "other data",
        "task.yaml": "{run: b.ipynb, output: o}",
    }.items():
        hall.push({f"tasks/day/{task}/{path}": text})
        carried_over = digests()
        shutil.rmtree(hall.share / "marshal/pushed")
        (hall.share / "marshal/tasks/.grading.json").unlink()
        hall.push()
        assert digests() == carried_over, path


def test_the_manifest_of_a_later_release_is_left_alone(hall):
    write(hall.share, {"marshal/pushed/manifest.jsonl": '{"version": 3}\n'})
    write(hall.folder, {"datasets/a": "1"})
    assert "a later release" in hall("push").err
