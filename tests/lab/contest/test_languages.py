"""Languages and translations that arrive in mid-round, on a real cluster."""

import json
import shutil
import time

import pytest

from tests.lab.contest.contest import ANNA, FINAL, PRACTICE, ROSTER, TIEBREAK
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.release, pytest.mark.slow("deploys four times")]

ROUNDS = [PRACTICE, FINAL, TIEBREAK, PRACTICE | {"name": "translated"}]
POLISH = "translations/Polish [pl]"


@pytest.fixture
def translated(contest):
    """In a round with one task, which has no translation yet."""
    folder = contest.over().event.folder
    with contest.changed(rounds=ROUNDS):
        try:
            write(folder / "tasks/translated/one", {"statement.md": "![](a.png)", "a.png": "a dot"})
            contest.deploy()
            contest.give("start", round="translated")
            yield contest.running()
        finally:
            contest.over()
            (folder / "roster.csv").write_text(ROSTER)
            for place in ("tasks", "languages"):
                shutil.rmtree(folder / place, ignore_errors=True)


def test_languages_and_74_translations_arrive_in_mid_round_and_restart_nothing(translated):
    hall, folder = translated, translated.event.folder
    heading, anna, *others = ROSTER.splitlines()
    before = hall.processes(), hall.system("")
    with hall.contestant(ANNA) as visit, visit.kernel() as kernel:
        kernel.run("kept = 1")
        write(folder, {"roster.csv": "\n".join([f"{heading},language", f"{anna},Polish", *others])})
        for word in ("Miejsce", "Stanowisko"):
            write(folder, {"languages/pl.json": json.dumps({"seat": word})})
            hall.deploy()
            eventually(
                lambda it=word: visit.request("GET", "/_olympiad/now").json()["words"]["seat"] == it
            )

        places = [POLISH, *(f"translations/Team {number}" for number in range(73))]
        write(folder / "tasks/translated/one", {f"{it}/statement.md": it * 400 for it in places})
        began = time.monotonic()
        hall.olympiad("push")
        print(f"Pushing 74 translations took {time.monotonic() - began:.1f} s")

        def versions():
            asked = {"round": "translated", "task": "one", "reads": "pl"}
            return visit.request("GET", "/olympiad/statements", params=asked).json()

        eventually(lambda: len(versions()["all"]) == 75)
        assert versions()["own"] == f"tasks/translated/one/{POLISH}/statement.md"
        assert visit.request("GET", f"/files/tasks/translated/one/{POLISH}/a.png").text == "a dot"
        hall.olympiad("announce", "Lunch", "--in", "pl=Obiad")
        board = "/_olympiad/messages"
        eventually(lambda: "Obiad" in visit.request("GET", board).text)
        assert kernel.run("print(kept)") == "1"
    assert (hall.processes(), hall.system("")) == before
