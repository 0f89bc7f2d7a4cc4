"""The judge, which plays over standard input and output. A ValueError means an invalid move."""

from pathlib import Path
from typing import Any

MOST_GUESSES = 100


def judge(solution: Any, answers: Path) -> float:
    secrets = [int(each) for each in (answers / "numbers.txt").read_text().split()]
    guesses = sum(play(solution, secret) for secret in secrets)
    solution.send("done")
    return guesses / len(secrets)


def play(solution: Any, secret: int) -> int:
    hint = "new"
    for turn in range(1, MOST_GUESSES + 1):
        solution.send(hint)
        line = solution.receive().strip()
        if line not in map(str, range(1, 101)):
            raise ValueError("each line must be a whole number from 1 to 100")
        if int(line) == secret:
            return turn
        hint = "higher" if secret > int(line) else "lower"
    return MOST_GUESSES
