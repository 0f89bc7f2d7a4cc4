"""The judge, which calls the contestant's function. A ValueError means that a reply is invalid."""

from pathlib import Path
from typing import Any

import numpy as np


def judge(solution: Any, answers: Path) -> float:
    rows = np.loadtxt(answers / "points.csv", delimiter=",", skiprows=1)
    hits = 0
    for batch in np.split(rows, 4):
        labels = np.asarray(solution.call("classify", batch[:, :2]))
        if labels.shape != (len(batch),) or not np.isin(labels, (0, 1)).all():
            raise ValueError(f"classify must return {len(batch)} labels, each 0 or 1")
        hits += int((labels == batch[:, 2]).sum())
    return hits / len(rows)
