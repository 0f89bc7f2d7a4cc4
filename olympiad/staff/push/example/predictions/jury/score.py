"""The scores of one output. A ValueError means that the output is invalid.

The live score and the final one come from different rows. Contestants see the live one, and could
otherwise tune their work to the very rows that rank them.
"""

from pathlib import Path


def score(output: Path, answers: Path) -> dict[str, float]:
    given = output.read_text(encoding="utf-8-sig").split()
    right = (answers / "labels.csv").read_text(encoding="utf-8-sig").split()[1:]
    if given[:1] != ["label"] or len(given) != len(right) + 1 or not set(given[1:]) <= {"0", "1"}:
        raise ValueError(f"there must be the heading label and {len(right)} labels, each 0 or 1")
    hits = [a == b for a, b in zip(given[1:], right, strict=True)]
    live, final = hits[0::2], hits[1::2]
    return {"live": sum(live) / len(live), "final": sum(final) / len(final)}
