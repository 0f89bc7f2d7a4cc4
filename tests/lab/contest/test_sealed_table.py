"""Two days, from marks and hand-ins to a sealed total, by the `RULEBOOK` that Pulumi deployed."""

import shutil

import pytest

from tests.lab.contest.contest import ANNA, BORIS, CHEN, FINAL, PRACTICE, TIEBREAK
from tests.staff.push.conftest import write

pytestmark = [pytest.mark.lab, pytest.mark.slow("holds two rounds"), pytest.mark.release]

DAYS = "written", "guessed"
TASKS = {
    "written/essay/statement.md": "Answer on paper.",
    "written/essay/task.yaml": "{marking: hand, points: 10}",
    "guessed/guess/statement.md": "Guess a large number.",
    "guessed/guess/task.yaml": "{submit: n.txt, baseline: 60, target: 85.5, relative: true}",
    "guessed/guess/starter/n.txt": "0",
    "guessed/guess/jury/score.py": "def score(output, answers): return float(output.read_text())",
}


@pytest.fixture
def two_days(contest):
    folder, rounds = contest.over().event.folder / "tasks", [PRACTICE, FINAL, TIEBREAK]
    rounds += ({"name": name, "duration": "1h", "reset": False} for name in DAYS)
    with contest.tried(rounds=rounds):
        try:
            write(folder, TASKS)
            contest.olympiad("push")
            yield contest
        finally:
            contest.over()
            for name in DAYS:
                shutil.rmtree(folder / name)
            contest.olympiad("push")
            folder.rmdir()
            contest.await_seats()


def test_a_total_with_medals_is_sealed_and_its_collections_give_it_again(two_days, tmp_path):
    the_first_day(contest := two_days, tmp_path)
    the_second_day(contest)
    both = [word for day in DAYS for word in ("--round", day)]
    sealed = contest.json("results", tmp_path / "sealed", *both, "--seal")
    assert [(it["seat"], it["total"], it["medal"]) for it in sealed["ranking"]] == [
        (BORIS, 102, "gold"),
        (ANNA, 90.8333, "silver"),
        (CHEN, 4, "bronze"),
    ]
    contest.olympiad("collect", tmp_path / DAYS[1])
    again = contest.json("results", tmp_path / "again", "--from", *(tmp_path / it for it in DAYS))
    assert (again["ranking"], again["version"]) == (sealed["ranking"], 1)

    contest.olympiad("round", "review", "10m")
    with contest.contestant(ANNA) as visit:
        (total,) = visit.request("GET", "/_olympiad/results").json()["total"]
    assert total["values"] == {"points": "83.3333", "most": "100"}


def the_first_day(contest, kept):
    contest.give("start", round=DAYS[0], seconds=3600)
    contest.running().over()
    contest.olympiad("grade", "--round", DAYS[0])
    write(kept, {"marks.csv": "Seat;Essay\n1;7,5\n2;2\n3;4\n"})
    contest.olympiad("marks", kept / "marks.csv", "--round", DAYS[0], "--yes")
    contest.olympiad("collect", kept / DAYS[0])


def the_second_day(contest):
    contest.await_seats()
    contest.give("start", round=DAYS[1], seconds=3600)
    contest.running()
    for seat, guess in {ANNA: 85, BORIS: 90}.items():
        with contest.kernel(seat) as kernel:
            said = kernel.run(f"!mkdir -p guess; echo {guess} >guess/n.txt; submit guess")
            assert "Received guess" in said
    contest.over()
    contest.olympiad("grade", "--round", DAYS[1])
