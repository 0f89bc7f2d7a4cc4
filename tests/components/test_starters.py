"""The seat's own copying of starters, from components/workstation/etc."""

import shutil
from importlib import import_module
from importlib.resources import files

import pytest

from tests.staff.push.conftest import read, write


@pytest.fixture
def hand_out(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(str(files("olympiad.seat")))
    starters = import_module("seat_starters")

    def run(files, round="day"):
        write(task := tmp_path / "tasks" / round / "one", files)
        beside = starters.hand_out(task, home := tmp_path / "home/one")
        return beside, {path: text for path, text in read(home).items() if path != starters.RECORD}

    return run


def test_a_changed_starter_arrives_beside_the_contestants_once(hand_out, tmp_path):
    hand_out({"starter/a.ipynb": "1", "starter/lib/b.py": "1", "starter/c.py": "1"})
    write(home := tmp_path / "home/one", {"a.ipynb": "mine", "a.corrected-1.ipynb": "mine too"})
    (home / "c.py").unlink()
    for _ in range(2):
        assert hand_out({"starter/a.ipynb": "2", "starter/new.py": "2"}) == (
            ["a.corrected-2.ipynb"],
            {
                "a.ipynb": "mine",
                "a.corrected-1.ipynb": "mine too",
                "a.corrected-2.ipynb": "2",
                "lib/b.py": "1",
                "new.py": "2",
            },
        )


def test_deleting_the_folder_gives_a_new_start(hand_out, tmp_path):
    hand_out({"statement.ipynb": "1"})
    shutil.rmtree(tmp_path / "home/one")
    assert hand_out({}) == ([], {"statement.ipynb": "1"})


@pytest.mark.parametrize("damage", ["", "[1]", '{"hashes": 3}', "null"])
def test_a_damaged_record_costs_no_work(hand_out, tmp_path, damage):
    hand_out({"starter/a.py": "1"})
    write(tmp_path / "home/one", {".starter.json": damage, "a.py": "mine"})
    assert hand_out({})[1] == {"a.py": "mine", "a.corrected-1.py": "1"}


def test_data_leads_to_this_rounds_unless_the_contestant_has_made_their_own(hand_out, tmp_path):
    hand_out({"data/a": "practice"}, "practice")
    hand_out({"data/a": "day"})
    link = tmp_path / "home/one/data"
    assert (link / "a").read_text() == "day"
    link.unlink()
    link.symlink_to("mine")
    hand_out({})
    assert str(link.readlink()) == "mine"
