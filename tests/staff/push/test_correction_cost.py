"""A correction takes the same work however many data files its round has.

Only finding the change looks at every file, once on the laptop and once on the share.
"""

import os
from collections import Counter

import pytest

from olympiad.config.tasks import task_layout
from olympiad.marshal.grading import rules
from olympiad.marshal.grading.runs.views import ViewMaker
from olympiad.marshal.storage import fresh
from olympiad.marshal.tasks import manifest
from olympiad.staff.push import send
from tests.staff.push.conftest import read, write

GRADED = {
    "statement.md": "Sort.",
    "task.yaml": "{run: a.ipynb, output: o}",
    "jury/score.py": "scorer",
    "jury/answers/a": "the answer, which is as long as a data file",
}


def data(task, files):
    length = len(GRADED["jury/answers/a"])
    return {f"tasks/day/{task}/data/{n % 3}/{n}": str(n).zfill(length) for n in range(files)}


def work_of(hall, correction):
    """Push it and make the views, and count the steps that are taken for a file."""
    work, views, is_sending = Counter(), ViewMaker(), False
    views.make(rules.read_rules().values())

    def count(owner, name, amount=lambda *_: 1):
        def counting(*arguments, real=getattr(owner, name), **options):  # noqa: B008
            work[name] += amount(*arguments)
            return real(*arguments, **options)

        patch.setattr(owner, name, counting)

    def sending(*_):
        nonlocal is_sending
        is_sending = True
        return 0

    with pytest.MonkeyPatch.context() as patch:
        count(os, "link")
        count(fresh, "stat")
        count(task_layout, "opened")
        count(send, "packs", sending)
        count(send, "changes", lambda _wanted, share, *_: len(share.files))
        count(manifest.Folder, "files", lambda folder: folder.length * is_sending)
        hall.push(correction)
        views.make(rules.read_rules().values())
    assert work["link"]
    return work


@pytest.mark.parametrize("state", ["staged", "running", "ended"])
def test_a_corrected_statement_costs_no_work_for_each_data_file(hall, monkeypatch, state):
    monkeypatch.setattr(rules, "LARGE_DATA", 5)
    hall.contest.deploy(roles={"jury": {"count": 1}})
    write(hall.folder / "tasks/day/one", GRADED)
    hall.push({"tasks/day/ungraded/statement.md": "Read."} | data("one", 9) | data("ungraded", 9))
    if state != "staged":
        hall.start("day") if state == "running" else hall.contest.ran("day", ended=30)
        hall.tasks.hand_out(hall.contest.state)
    with_few = work_of(hall, {"tasks/day/one/statement.md": "Sort well."})
    write(hall.folder, data("one", 90) | data("ungraded", 90))
    assert hall("push", "--reason", "more data").status == 0
    assert work_of(hall, {"tasks/day/one/statement.md": "Sort best."}) == with_few
    seen = read(hall.share / "marshal" / ("staged" if state == "staged" else "released"))
    assert (seen["day/one/statement.md"], sum("/data/" in it for it in seen)) == ("Sort best.", 180)


def test_a_corrected_scorer_costs_the_steward_no_work_for_each_data_file(hall, monkeypatch):
    """The laptop does open them, since one could be a copy of the jury's new file."""
    monkeypatch.setattr(rules, "LARGE_DATA", 5)
    write(hall.folder / "tasks/day/one", GRADED)
    hall.push(data("one", 9))
    hall.start("day")
    with_few = work_of(hall, {"tasks/day/one/jury/score.py": "mended"})
    hall.push(data("one", 90))
    with_many = work_of(hall, {"tasks/day/one/jury/score.py": "better"})
    assert {**with_many, "opened": 0} == {**with_few, "opened": 0}


def test_a_new_answer_is_still_found_among_data_that_did_not_change(hall):
    write(hall.folder / "tasks/day/one", GRADED)
    hall.push(files := data("one", 3))
    write(hall.folder, {"tasks/day/one/jury/answers/b": files["tasks/day/one/data/2/2"]})
    assert "data/2/2 is a copy of" in hall("push").err


def test_an_answer_that_is_put_there_by_hand_is_found_among_data_that_is_staged(hall):
    write(hall.folder / "tasks/day/one", GRADED)
    hall.push(files := data("one", 3))
    write(hall.share / "marshal", {"tasks/day/one/jury/answers/b": files["tasks/day/one/data/2/2"]})
    hall.tasks.prepare(hall.contest.state)
    assert set(read(hall.share / "marshal/staged/day/one/data")) == {"0/0", "1/1"}


def test_data_that_is_changed_by_hand_is_released_by_the_next_correction(hall):
    write(hall.folder / "tasks/day/one", GRADED)
    hall.push(data("one", 3))
    hall.start("day")
    write(given := hall.share / "marshal/tasks/day/one/data", {"0/by-hand": "new"})
    hall.push({"tasks/day/one/statement.md": "Sort well."})
    assert (hall.released / "day/one/data/0/by-hand").read_text() == "new"
    (given / "0/by-hand").unlink()
    hall.push({"tasks/day/one/statement.md": "Sort best."})
    assert not (hall.released / "day/one/data/0/by-hand").exists()
