import asyncio

import pytest

from olympiad.errors import BadInput
from olympiad.marshal.recovery.model.requests import RestoredHome, RestoredShare
from olympiad.staff.backup.restore import prepare
from olympiad.views import backup
from tests.events import own_cluster, plan


def test_an_event_with_no_copy_is_told_so(tmp_path):
    with pytest.raises(BadInput, match="has no olympiad:backup"):
        asyncio.run(prepare(plan(own_cluster(tmp_path))))
    with pytest.raises(BadInput, match="backup: false"):
        asyncio.run(prepare(plan({"backup": False})))


def test_the_report_names_what_is_not_back_and_shows_file_names_as_text():
    missing = {f"{number}\x1b.pt": "too large" for number in range(7)}
    seats = {
        "seat-100": {"snapshot": None, "files": 0, "renamed": [], "missing": {}},
        "seat-99": {"snapshot": 60, "files": 2, "renamed": ["a.py"], "missing": missing},
    }
    done = RestoredShare(0, {seat: RestoredHome(**each) for seat, each in seats.items()}, dropped=1)
    assert list(backup.lines(done, ["grading/runs/run-1", "tasks"], "Europe/Moscow")) == [
        "seat-99: 2 files, as of 1970-01-01 03:01:00",
        "  written since the loss, and kept as: a.py",
        *(f"  NOT BACK: {number} .pt (too large)" for number in range(5)),
        "  NOT BACK: 2 more, which --json lists",
        "seat-100: nothing in the copy",
        "NOT BACK: the tasks. Nothing is handed out, taken or graded until `olympiad push`.",
        "NOT BACK: the files of 1 run (run-1). Their scores stand, and one that has to be scored is"
        " run again.",
        "The clock is the copy's. Dropped: 1 order given to the new one.",
    ]
