"""A rehearsal's results, as a table and as a plot."""

from collections import defaultdict
from importlib.resources import files
from math import floor, log10
from typing import Any

from jinja2 import Environment, StrictUndefined
from rich.console import Console
from rich.table import Table

from olympiad.prose import counted, in_order, listed
from olympiad.staff.rehearsal.results import Results, percentile

_MOMENTS = 40


def show(results: Results, console: Console) -> None:
    ranks = ("p50", "p95", "p99", "max")
    table = Table("", "done", "errors", *ranks, "spread", "slowest", box=None, pad_edge=False)
    for action in results.actions:
        row = results.summary(action)
        cells = [str(row["count"]), str(row["errors"] or "-")]
        if row["count"]:
            cells += [
                *(_short(row[rank]) for rank in ranks),
                f"{row['spread']:.1f}×",
                row["slowest"],
            ]
        table.add_row(action, *cells)
    console.print(table)
    console.print("\nThe spread is the slowest seat's median over the fastest seat's.")
    seats = defaultdict(set)
    for action, why, seat in results.errors:
        seats[action, why].add(seat)
    for (action, why), names in sorted(seats.items()):
        console.print(f"{action} failed at {listed(in_order(names))}: {why}", style="red")
    console.print(headline(results), style="bold")


def headline(results: Results) -> str:
    return (
        f"{counted(len(results.seats), 'seat')} for {results.seconds:.0f} s, "
        f"{len(results.on_a_gpu) or 'none'} of them on a GPU: "
        f"{counted(results.errors.total(), 'error')}."
    )


def plot(results: Results, event: str) -> str:
    """The results' plot, as SVG."""
    environment = Environment(autoescape=True, undefined=StrictUndefined)
    environment.filters["short"] = _short
    template = environment.from_string((files(__package__) / "rehearsal.svg").read_text("utf-8"))
    length = max(results.seconds, *(each.at for each in results.samples))
    rows = {action: _row(results, action, length) for action in results.actions}
    title = f"{event}: {headline(results)}"
    return template.render(title=title, rows=rows, seats=results.seats, length=length)


def _row(results: Results, action: str, length: float) -> dict[str, Any]:
    moments = defaultdict(list)
    for each in (done := results.done(action)):
        moments[round(each.at / length * _MOMENTS) / _MOMENTS].append(each.seconds)
    failures = [each for each in results.samples if each.action == action and each.error]
    most = max((each.seconds for each in done), default=1)
    unit = 10 ** floor(log10(most))
    return {
        "top": next(unit * step for step in (1, 2, 5, 10) if unit * step >= most),
        "moments": {at: (percentile(times, 50), max(times)) for at, times in moments.items()},
        "medians": results.by_seat(action),
        "worst": results.by_seat(action, 100),
        "failed_at": {round(each.at / length, 3) for each in failures},
        "failed_seats": {each.seat for each in failures},
    }


def _short(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
