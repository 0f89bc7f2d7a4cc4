"""Grading's progress and one entrant's figures, for a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from olympiad.marshal.grading.model import replies
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.scores import total_of
from olympiad.marshal.tasks.model.data_sets import TWO_SETS
from olympiad.prose import printable


@contextmanager
def progress_bar(console: Console) -> Iterator[Callable[[int, int, str], None]]:
    """Gives a function to call with how many are done, of how many, and a note.

    If the console is not a terminal, it gets a line for each change in place of a bar.
    """
    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:

        def show(done: int, total: int, note: str) -> None:
            line = f"{done} of {total} done" + f"; {printable(note)}" * bool(note)
            if not console.is_terminal and line != bar.tasks[0].description:
                console.print(line)
            bar.update(task, completed=done, total=total, description=line)

        task = bar.add_task("", total=None)
        yield show


def counts(progress: replies.Progress) -> tuple[int, int, str]:
    verdicts = progress["verdicts"]
    total, running = sum(verdicts.values()), verdicts.get("running", 0)
    needed = progress["seatsNeeded"] and f"on spare places only, since {progress['seatsNeeded']}"
    note = "; ".join(filter(None, [f"{running} running", progress["holdup"] or needed]))
    waiting = verdicts.get(Verdict.WAITING, 0) + verdicts.get(Verdict.LIVE_ONLY, 0)
    return total - running - waiting, total, note


def of_grading(progress: replies.Progress) -> Iterator[str]:
    for each in progress["faults"]:
        cause = printable((each["detail"] or "").strip().rpartition("\n")[2])
        which = f"{each['seat']}, {each['task']}, hand-in {each['number']}"
        which += f", on the {each['dataSet']} set" * (each["dataSet"] in TWO_SETS)
        yield f"For the jury: {which}: {cause}"
    for home in progress["notTaken"]:
        cause = printable(home["detail"] or home["found"])
        yield f"For the jury: {home['seat']}, {home['task']}, frozen home not graded: {cause}"
    if progress["holdup"]:
        yield f"Some hand-ins wait: {printable(progress['holdup'])}"
    tally = ", ".join(f"{count} {verdict}" for verdict, count in progress["verdicts"].items())
    yield f"{progress['round']}: {tally or 'nothing to grade'}"


def of_figures(mark: replies.Figures) -> str:
    """One entrant's outcome in one task, like `raw 0.7, 50 points` or `50 points (a 40, b 10)`."""
    if mark.parts and mark.raw is not None:
        parts = (f"{printable(part.name)} {_figure(part.points)}" for part in mark.parts)
        adds_up = total_of(mark.parts) == mark.points  # Unless the whole task is overruled.
        return f"{_figure(mark.points)} points" + f" ({', '.join(parts)})" * adds_up
    score = mark.verdict if mark.raw is None else f"raw {_figure(mark.raw)}"
    return score + (f", {_figure(mark.points)} points" if mark.points is not None else "")


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:.8g}"
