"""The judge, which asks the model that driver.py has loaded, and scores each part."""

from pathlib import Path
from typing import Any

import numpy as np


def judge(solution: Any, answers: Path) -> dict[str, Any]:
    rows = np.loadtxt(answers / "points.csv", delimiter=",", skiprows=1)
    is_inner = np.hypot(rows[:, 0], rows[:, 1]) < 0.5
    scores: dict[str, Any] = {}
    for name, part in (("inner", rows[is_inner]), ("outer", rows[~is_inner])):
        try:
            scores[name] = accuracy(solution.call("model.predict", part[:, :2]), part[:, 2])
        except (ValueError, solution.Failed) as error:  # The other part still counts.
            scores[name] = error
    return scores


def accuracy(reply: Any, right: Any) -> float:
    labels = np.asarray(reply)
    if labels.shape != right.shape or not np.isin(labels, (0, 1)).all():
        raise ValueError("predict must return a label for each point, each 0 or 1")
    return float((labels == right).mean())
