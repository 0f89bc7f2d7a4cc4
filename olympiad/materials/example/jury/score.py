"""The score of one output. A ValueError means that the output is invalid."""

from pathlib import Path


def score(output: Path, answers: Path) -> float:
    given, right = (file.read_text().split()[1:] for file in (output, answers / "labels.csv"))
    if len(given) != len(right) or not set(given) <= {"0", "1"}:
        raise ValueError(f"there must be a heading and {len(right)} labels, each 0 or 1")
    return sum(a == b for a, b in zip(given, right, strict=True)) / len(right)
