"""No push changes the points of a round that has ended, unless it is given a reason."""

import asyncio
import json
import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.setup import deploy
from olympiad.deploy.engine import runs
from olympiad.marshal.grading.rules import read_rules
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, TaskRules
from olympiad.staff.push import compare
from tests.staff.push.conftest import read, write
from tests.staff.push.test_hidden_data import TWO_SETS
from tests.staff.rounds.conftest import PRACTICE

TASK = {
    "statement.md": "Sort.",
    "task.yaml": "{submit: out, baseline: 0, target: 1}",
    "starter/out": "none",
    "data/test": "public",
    "jury/data/test": "hidden",
    "jury/answers/labels": "answers",
    "jury/score.py": "scorer",
    "jury/solutions/out": "best",
}
CORRECTIONS = [
    {"task.yaml": "{submit: out, baseline: 0, target: 2}"},
    {"data/test": "PUBLIC"},
    {"jury/data/more": "new"},
    {"jury/answers/labels": "other answers"},
    {"jury/score.py": None},
]


@pytest.fixture
def ended(hall, monkeypatch):
    """The round `day`, with the graded task `one`, has ended."""

    async def no_seats(*_):
        return []

    monkeypatch.setattr("olympiad.staff.rounds.status.hall_status", no_seats)
    write(hall.folder / "tasks/day/one", TASK)
    hall.push({"tasks/day/rules.md": "Be fair.", "tasks/practice/p/statement.md": "Warm up."})
    hall.contest.ran("day", ended=30)
    hall.tasks.hand_out(hall.contest.state)
    return hall


def on_the_share(hall):
    rules = [replace(each, files="") for each in read_rules().values()]  # It only names a view.
    return read(hall.share / "marshal/tasks/day"), rules, read(hall.released)


def edit(hall, files):
    for path, content in files.items():
        if content:
            write(hall.folder / "tasks/day/one", {path: content})
        elif (gone := hall.folder / "tasks/day/one" / path).is_dir():
            shutil.rmtree(gone.resolve())
        else:
            gone.unlink()


def differing(hall):
    access = EventFolder(hall.folder, None).hall().access
    return asyncio.run(compare.tasks_that_differ(hall.folder, access))


@pytest.mark.parametrize("gone", ["..", ".", "task.yaml", "jury", "data"])
def test_a_task_that_is_gone_from_the_laptop_stays_whatever_the_reason(ended, gone):
    before = on_the_share(ended)
    edit(ended, {"statement.md": "Edited.", gone: None})
    assert "behind" not in ended("status").out
    assert differing(ended) == []
    write(ended.folder, {"tasks/practice/p/statement.md": "Mended."})
    assert "tasks/day/one is kept on the share" in ended("push", "--reason", "a typo").out
    assert on_the_share(ended) == before
    assert read(ended.share / "marshal/staged/practice") == {"p/statement.md": "Mended."}


def test_it_stays_when_its_round_has_left_the_stack_file_and_the_share_was_restored(ended):
    before = on_the_share(ended)
    shutil.rmtree(ended.folder / "tasks/day")
    ended.contest.deploy(rounds=[PRACTICE])
    assert json.loads(ended("push", "--json").out)["kept"] == ["tasks/day", "tasks/day/one"]
    shutil.rmtree(ended.share / "marshal/pushed")  # The second copy has no manifest.
    assert "tasks/day/one is kept" in ended.push()
    assert on_the_share(ended) == before


@pytest.mark.parametrize("files", CORRECTIONS, ids=lambda files: next(iter(files)))
def test_a_correction_needs_a_reason_and_without_one_all_of_the_task_is_left(ended, files):
    before = on_the_share(ended)
    edit(ended, files | {"statement.md": "Edited."})
    assert differing(ended) == [("day", "one")]
    assert "only `push --reason` makes" in ended("status").out
    assert "tasks/day/one is left as it was" in ended.push({"datasets/a": "1"})
    assert "is left as it was" in ended("push", "--reason", " ").out
    assert (on_the_share(ended), read(ended.share / "datasets")) == (before, {"a": "1"})

    told = json.loads(ended("push", "--reason", "an appeal", "--json").out)
    assert (told["regraded"], told["withheld"]) == (["tasks/day/one"], [])
    assert read(ended.released)["day/one/statement.md"] == "Edited."
    assert on_the_share(ended)[1] != before[1]
    assert differing(ended) == []


def test_the_starter_that_final_runs_will_have_is_changed_only_with_a_reason(ended):
    before = on_the_share(ended)
    edit(ended, {"starter/helper.py": "tidied for publication"})
    assert "tasks/day/one is left as it was" in ended.push()
    assert on_the_share(ended) == before
    ended("push", "--reason", "an appeal")
    assert "one/starter/helper.py" in on_the_share(ended)[0]


def test_up_corrects_nothing_and_adds_no_graded_task(ended, monkeypatch):
    monkeypatch.setattr(runs, "up", lambda *_, **__: Mock())
    monkeypatch.setattr(deploy, "_tell_of_the_schedule", Mock())
    before = on_the_share(ended)
    edit(ended, CORRECTIONS[0])
    write(ended.folder / "tasks/day/two", TASK)
    assert ended("up", "--yes").err.count("is left as it was") == 2
    assert on_the_share(ended) == before


@pytest.mark.parametrize("files", [*CORRECTIONS, {"..": None}], ids=lambda f: next(iter(f)))
def test_the_steward_refuses_a_laptop_that_knows_of_no_ended_round(ended, monkeypatch, files):
    async def unaware(*asked, read=compare.Share.read):
        return replace(await read(*asked), ended=[])

    monkeypatch.setattr(compare.Share, "read", unaware)
    before = on_the_share(ended)
    edit(ended, files)
    done = ended("push")
    assert (done.status, on_the_share(ended)) == (1, before)
    assert "belongs to a round that has ended" in done.err


def test_what_decides_no_points_and_the_mending_of_a_lost_file_need_no_reason(ended):
    (ended.share / "marshal/tasks/day/one/jury/answers/labels").unlink()
    edit(ended, files := {"statement.md": "Edited.", "jury/solutions/out": "better"})
    edit(ended, {"data/test": TASK["data/test"]})
    assert differing(ended) == []
    assert "3 changed" in ended.push()
    assert read(ended.share / "marshal/tasks/day/one").items() > (TASK | files).items()


def test_rules_that_a_later_release_words_differently_are_no_correction(ended, monkeypatch):
    monkeypatch.setattr(TaskRules, "stored", lambda rules: vars(rules) | {"new key": 1})
    assert "matches" in ended.push()
    assert "new key" not in (ended.share / "marshal/tasks/day/one" / RULES_FILE).read_text()


def test_comparing_for_the_results_minds_no_fault_elsewhere_in_the_folder(ended):
    edit(ended, {"task.yaml": "not: [valid"})
    write(ended.folder, {"tasks/typo/a/y.csv": "1"})
    (ended.folder / "datasets").symlink_to("/nowhere")
    assert differing(ended) == [("day", "one")]


def test_while_its_round_runs_a_task_is_corrected_and_removed_with_no_reason(hall):
    write(hall.folder / "tasks/day/one", TASK)
    hall.push()
    hall.start("day")
    edit(hall, CORRECTIONS[0])
    hall.push()
    assert read_rules()["day", "one"].target == 2
    edit(hall, {".": None})
    hall.push()
    assert not read_rules()


def test_of_a_judged_task_only_public_changes_without_a_reason(ended):
    def pushed(*options):
        assert ended("push", *options).status == 0
        return read(ended.share / "marshal/tasks/day/two")

    write(task := ended.folder / "tasks/day/two", TWO_SETS)
    before, ranked = pushed("--reason", "forgotten"), read_rules()["day", "two"]
    for path in ("jury/driver.py", "jury/final/answers/a"):
        write(task, {path: "corrected"})
        assert pushed() == before
        write(task, {path: TWO_SETS[path]})
    write(task, {"public/answers/a": "corrected"})
    assert pushed() == before | {"public/answers/a": "corrected"}
    now = read_rules()["day", "two"]
    assert (now.data, now.scorer) == (ranked.data, ranked.scorer)
