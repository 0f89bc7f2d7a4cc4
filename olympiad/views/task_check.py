"""The outcome of `olympiad task check`, for a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.marshal.grading.model.replies import Trial
from olympiad.marshal.tasks.model.solutions import BadOutput
from olympiad.prose import printable

_NEAR_THE_LIMIT = 0.8


def show_trials(trials: Sequence[Trial], console: Console) -> None:
    table = Table("task", "trial", "verdict", "live", "final", "time", box=None, pad_edge=False)
    for each in trials:
        took = Text("")
        if each.seconds is not None and each.limit:
            is_near = each.seconds > each.limit * _NEAR_THE_LIMIT
            took = Text(f"{each.seconds:g} s of {each.limit:g}", "bold yellow" * is_near)
        verdict = Text(each.verdict, "bold red" if each.problem else "green")
        names = map(Text, (f"{each.round}/{each.task}", each.trial))
        scores = ("" if it is None else f"{it:.8g}" for it in (each.live, each.final))
        table.add_row(*names, verdict, *scores, took)
        for part in each.parts:
            worth = f"{part.points:g} of {part.most:g} points"
            raw = "invalid" if part.raw is None else f"{part.raw:.8g}"
            table.add_row("", Text(f"  {part.name}"), worth, "", raw, "", style="dim")
    console.print(table, soft_wrap=False)
    for each in trials:
        if lines := _notes(each):
            where = f", code cell {each.cell}" if each.cell else ""
            heading = f"\n{each.round}/{each.task}, {each.trial}{where}:"
            console.print("\n  ".join([heading, *map(printable, lines)]))


def _notes(trial: Trial) -> list[str]:
    if trial.is_bad_output and not trial.problem:
        is_told = trial.message and trial.trial != BadOutput.MISSING
        return [f"A contestant is told: {trial.message}"] if is_told else []
    invalid = [f"The part {it.name} is invalid: {it.invalid}" for it in trial.parts if it.invalid]
    return [*(trial.detail or "").splitlines(), *invalid, *filter(None, [trial.problem])]
