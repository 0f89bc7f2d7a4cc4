"""The end of the story of grading: a second day, and a sealed total with medals.

The rulebook is the one that Pulumi deployed: see `RULEBOOK`.
"""

import shutil

from tests.lab.contest.contest import ANNA, BORIS, CHEN, FINAL, PRACTICE, TIEBREAK
from tests.staff.push.conftest import write

RULEBOOK = {"decimals": 4, "medals": {"gold": "1/12", "silver": 0.5, "bronze": "100%"}}
GUESS = {
    "statement.md": "Guess a large number.",
    "task.yaml": "{submit: n.txt, baseline: 60, target: 85.5, relative: true, counts: last}",
    "starter/n.txt": "0",
    "jury/score.py": "def score(output, answers): return float(output.read_text())",
}
DAYS = "graded", "graded-2"


def to_a_sealed_table(contest, first_collection, kept):
    """The first day gave next to no points, since its scorer was turned upside down."""
    rounds = [{"name": name, "duration": "1h", "reset": False} for name in DAYS]
    with contest.tried(rounds=[PRACTICE, FINAL, TIEBREAK, *rounds]):
        folder = contest.event.folder / "tasks" / DAYS[1]
        write(folder / "guess", GUESS)
        try:
            _second_day(contest)
            both = [word for day in DAYS for word in ("--round", day)]
            sealed = contest.json("results", kept / "sealed", *both, "--seal")
            contest.olympiad("collect", kept / "second-day")
        finally:
            shutil.rmtree(folder)
    assert [(it["seat"], it["graded-2/guess points"], it["medal"]) for it in sealed["ranking"]] == [
        (BORIS, 100, "gold"),
        (ANNA, 83.3333, "silver"),
        (CHEN, 0, "bronze"),
    ]
    again = contest.json("results", kept / "again", "--from", first_collection, kept / "second-day")
    assert (again["ranking"], again["version"]) == (sealed["ranking"], 1)


def _second_day(contest):
    contest.olympiad("push")
    contest.await_seats()
    contest.give("start", round=DAYS[1], seconds=3600)
    contest.running()
    for seat, guesses in {ANNA: (99, 85), BORIS: (90,)}.items():
        with contest.kernel(seat) as kernel:
            for guess in guesses:
                said = kernel.run(f"!mkdir -p guess; echo {guess} >guess/n.txt; submit guess")
                assert "Received guess" in said
    contest.over()
    contest.olympiad("grade", "--round", DAYS[1])
