"""The outcome of `olympiad task check`, for a terminal."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.marshal.grading.model.replies import Trial
from olympiad.marshal.tasks.model.solutions import BadOutput
from olympiad.prose import printable

_NEAR_THE_LIMIT = 0.8


def show_trials(trials: Sequence[Trial], console: Console) -> None:
    table = Table("trial", "verdict", "live", "final", "time", box=None, pad_edge=False)
    for task, of_the_task in groupby(trials, key=lambda each: f"{each.round}/{each.task}"):
        table.add_row(Text(task, "bold"))
        for each in of_the_task:
            _add_rows(table, each)
    console.print(table, soft_wrap=False)
    first_with: dict[tuple[str, str, str], Trial] = {}
    for each in trials:
        first = first_with.setdefault((each.round, each.task, each.detail or ""), each)
        if first is not each and "\n" in (each.detail or "").strip() and _notes(first):
            lines = _notes(replace(each, detail=f"The same error as for {first.trial}."))
        else:
            lines = _notes(each)
        if lines:
            where = f", code cell {each.cell}" if each.cell else ""
            heading = f"\n{each.round}/{each.task}, {each.trial}{where}:"
            console.print("\n  ".join([heading, *map(_indented, lines)]))


def _add_rows(table: Table, trial: Trial) -> None:
    took = Text("")
    if trial.seconds is not None and trial.limit:
        is_near = trial.seconds > trial.limit * _NEAR_THE_LIMIT
        took = Text(f"{trial.seconds:g} s of {trial.limit:g}", "bold yellow" * is_near)
    verdict = Text(trial.verdict, "bold red" if trial.problem else "green")
    scores = ("" if it is None else f"{it:.8g}" for it in (trial.live, trial.final))
    table.add_row(Text(f"  {trial.trial}"), verdict, *scores, took)
    for part in trial.parts:
        raw = "invalid" if part.raw is None else f"{part.raw:.8g}"
        worth = f"{part.points:g}/{part.most:g} points"
        table.add_row(Text(f"    {part.name}"), worth, "", raw, style="dim")


def _indented(line: str) -> str:
    """A line that is fit to print, and keeps the indentation that a traceback needs."""
    return " " * (len(line) - len(line.lstrip(" "))) + printable(line.lstrip(" "))


def _notes(trial: Trial) -> list[str]:
    if trial.is_bad_output and not trial.problem:
        is_told = trial.message and trial.trial != BadOutput.MISSING
        return [f"A contestant is told: {trial.message}"] if is_told else []
    invalid = [
        f"The part {it.name} gets no points: {it.invalid}" for it in trial.parts if it.invalid
    ]
    return [*(trial.detail or "").splitlines(), *invalid, *filter(None, [trial.problem])]
