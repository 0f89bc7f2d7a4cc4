"""The outcome of `olympiad task check`, for a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.grading.task_check import Trial
from olympiad.prose import printable

_NEAR_THE_LIMIT = 0.8


def show_trials(trials: Sequence[Trial], console: Console) -> None:
    table = Table("task", "solution", "verdict", "live", "final", "time", box=None, pad_edge=False)
    for each in trials:
        took = Text("")
        if each.seconds is not None and each.limit:
            is_near = each.seconds > each.limit * _NEAR_THE_LIMIT
            took = Text(f"{each.seconds:g} s of {each.limit:g}", "bold yellow" * is_near)
        verdict = Text(each.verdict, "bold red" if each.has_failed else "green")
        names = map(Text, (f"{each.round}/{each.task}", each.trial))
        scores = ("" if it is None else f"{it:.8g}" for it in (each.live, each.final))
        table.add_row(*names, verdict, *scores, took)
    console.print(table, soft_wrap=False)
    for each in (each for each in trials if each.detail):
        where = f", code cell {each.cell}" if each.cell else ""
        lines = map(printable, (each.detail or "").splitlines())
        console.print("\n  ".join([f"\n{each.round}/{each.task}, {each.trial}{where}:", *lines]))
