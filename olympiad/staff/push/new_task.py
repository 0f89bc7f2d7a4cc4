"""A small working task to copy from: the files of example/, and data that is drawn for it."""

import random
import re
import shutil
from collections.abc import Iterable
from importlib.resources import files
from math import cos, pi, sin
from pathlib import Path

from olympiad.config.stack.event import Event
from olympiad.config.tasks.task_folders import require_round
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS

_Point = tuple[float, float, int]


def new_task(event: Event, folder: Path, place: str) -> Path:
    """Write the task `ROUND/NAME`, and return its folder."""
    round, _, name = place.removeprefix(f"{TASKS}/").rstrip("/").partition("/")
    if not re.fullmatch(r"\w[\w.-]{0,59}", name) or name.lower() in (TASKS, JURY_FOLDER):
        raise BadInput(
            f"'{place}' must be a round and a name, like day-1/spirals. A name has letters, "
            "digits and . _ -, and is neither tasks nor jury"
        )
    require_round(event, round)
    if (task := folder / TASKS / round / name).exists():
        raise BadInput(f"{task} exists already, and was left alone")
    with file_errors(f"cannot write {task}"):
        example, litter = str(files(__package__) / "example"), shutil.ignore_patterns("__pycache__")
        shutil.copytree(example, task, ignore=litter, copy_function=shutil.copyfile)
        for path, text in _drawn().items():
            (task / path).parent.mkdir(exist_ok=True)
            (task / path).write_text(text)
    return task


def _drawn() -> dict[str, str]:
    dice = random.Random(0)
    train, test, hidden = ([_point(dice) for _ in range(400)] for _ in range(3))
    return {
        "spirals.svg": _picture(train),
        "data/train.csv": _csv("x,y,label", train),
        "data/test.csv": _csv("x,y", (point[:2] for point in test)),
        "jury/data/test.csv": _csv("x,y", (point[:2] for point in hidden)),
        "jury/answers/labels.csv": _csv("label", (point[2:] for point in hidden)),
    }


def _point(dice: random.Random) -> _Point:
    radius, label = dice.uniform(0.1, 1), dice.randrange(2)
    angle = 3 * pi * radius + pi * label
    x, y = (round(radius * part(angle) + dice.gauss(0, 0.04), 3) for part in (cos, sin))
    return x, y, label


def _csv(heading: str, rows: Iterable[tuple[float, ...]]) -> str:
    return "\n".join([heading, *(",".join(map(str, row)) for row in rows), ""])


def _picture(points: list[_Point]) -> str:
    colours = ("#0072b2", "#e69f00")
    dots = (f'<circle cx="{x}" cy="{-y}" r="0.02" fill="{colours[n]}"/>' for x, y, n in points)
    frame = 'width="320" height="320" viewBox="-1.2 -1.2 2.4 2.4"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *dots, "</svg>\n"])
