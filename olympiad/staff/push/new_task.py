"""A small working task to copy from: the files of example/KIND/, and data that is drawn for it."""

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
from olympiad.marshal.tasks.model.data_sets import ANSWERS, JUDGE, PUBLIC_FOLDER, TWO_SETS, DataSet
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS

_Point = tuple[float, float, int]


def new_task(event: Event | None, folder: Path, place: str, kind: str = "predictions") -> Path:
    """Write the task `ROUND/NAME`, and return its folder.

    An author may have no `event`. Any round will then do, or a name alone.
    """
    *round, name = place.removeprefix(f"{TASKS}/").rstrip("/").split("/", 1)
    are_names = all(re.fullmatch(r"\w[\w.-]{0,59}", each) for each in (*round, name))
    if not are_names or name.lower() in (TASKS, JURY_FOLDER) or (event and not round):
        wanted = "a round and a name, like day-1/spirals" if event else "a name, like spirals"
        raise BadInput(
            f"'{place}' must be {wanted}. A name has letters, digits and . _ -, and is neither "
            "tasks nor jury"
        )
    if event:
        require_round(event, *round)
    if (task := folder.joinpath(TASKS, *round, name) if round else folder / name).exists():
        raise BadInput(f"{task} exists already, and was left alone")
    with file_errors(f"cannot write {task}"):
        example = str(files(__package__) / "example" / kind)
        litter = shutil.ignore_patterns("__pycache__")
        shutil.copytree(example, task, ignore=litter, copy_function=shutil.copyfile)
        for path, text in _drawn(kind).items():
            (task / path).parent.mkdir(parents=True, exist_ok=True)
            (task / path).write_text(text)
        if (judge := task / JURY_FOLDER / JUDGE).exists():
            shutil.copyfile(judge, task / PUBLIC_FOLDER / JUDGE)
    return task


def _drawn(kind: str) -> dict[str, str]:
    dice = random.Random(0)
    answers = [f"{each.folder}/{ANSWERS}" for each in (DataSet.PUBLIC, *TWO_SETS)]
    if kind == "interactive":
        numbers = ("".join(f"{it}\n" for it in dice.sample(range(1, 101), 40)) for _ in answers)
        return {f"{folder}/numbers.txt": next(numbers) for folder in answers}
    train, test, hidden, final = ([_point(dice) for _ in range(400)] for _ in range(4))
    common = {"spirals.svg": _picture(train), "data/train.csv": _csv("x,y,label", train)}
    if kind != "predictions":
        sets = zip(answers, (test, hidden, final), strict=True)
        return common | {f"{folder}/points.csv": _csv("x,y,label", it) for folder, it in sets}
    return common | {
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
