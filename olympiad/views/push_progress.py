"""What a push changes, and how far it has come."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.filesize import decimal

from olympiad.config.references.folder import references_among
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.pushed import REFERENCES
from olympiad.prose import counted, listed, printable
from olympiad.staff.push.send import Difference, held_back

_MOST_IN_A_FOLDER = 10
_OF_ENDED_ROUNDS = {
    "kept": "{task} is kept on the share as it was: its round has ended, and the event folder no "
    "longer has all of it.",
    "withheld": "{task} is left as it was: its round has ended, and what decides its points has "
    "changed. If that is a correction, run `olympiad push --reason WHY`.",
    "regraded": "{task} belongs to a round that has ended, and this changes what decides its "
    "points. `olympiad grade --round` grades it again.",
}


def as_json(found: Difference) -> dict[str, Any]:
    had, put = found.share.files, found.changes.put
    return {
        "added": [path for path in put if path not in had],
        "changed": [path for path in put if path in had],
        "removed": found.changes.remove,
        "bytes": found.size,
        "software": [each.label for each in found.pending],
        "corrected": found.corrected,
        "kept": [*map(path_of, found.spared.kept)],
        "withheld": [*map(path_of, found.spared.withheld)],
        "regraded": [*map(path_of, found.spared.regraded)],
    }


def show(found: Difference, console: Console, *, done: bool) -> None:
    told = as_json(found)
    if found:
        _show_changes(found, told, console, done=done)
    elif told["kept"] or told["withheld"]:
        console.print("There is nothing to push.")
    else:
        console.print("The share matches the event folder.")
    for kind, sentence in _OF_ENDED_ROUNDS.items():
        for task in told[kind]:
            console.print(sentence.format(task=printable(task)), style="yellow")
    if not found and (warning := held_back(found.share)):
        console.print(warning, style="yellow")


def _show_changes(found: Difference, told: dict[str, Any], console: Console, *, done: bool) -> None:
    for kind, sign in (("added", "+"), ("changed", "~"), ("removed", "-")):
        for text in _lines(told[kind]):
            console.print(f"{sign} {printable(text)}")
    for label in told["software"]:
        console.print(f"+ {label}")
    counts = ", ".join(f"{len(told[kind]):,} {kind}" for kind in ("added", "changed", "removed"))
    besides = ", besides packages and models" * bool(found.pending)
    verb = "Pushed" if done else "A push would send"
    console.print(f"{verb} {decimal(found.size)}{besides}: {counts}.", style="bold")
    touched = (path.partition("/")[0] for path in (*found.changes.put, *found.changes.remove))
    if done and REFERENCES in touched:
        titles = listed((each.title for each in references_among(found.wanted.files)), most=50)
        console.print(f"References in the panel: {titles or 'none'}.")
    for round, paths in found.corrected.items():
        console.print(f"Corrected in {round}, for every seat: {printable(listed(paths))}")


def _lines(paths: list[str], depth: int = 0) -> Iterator[str]:
    """A line for each path, except that a folder with many of them gets one line for all."""
    below = defaultdict(list)
    for path in paths:
        below["/".join(path.split("/")[: depth + 1])].append(path)
    folder = "/".join(paths[0].split("/")[:depth]) if paths else ""
    if len(paths) <= _MOST_IN_A_FOLDER:
        yield from paths
    elif len(below) > _MOST_IN_A_FOLDER or folder == "packages" or "/models--" in folder:
        yield f"{folder}/ ({counted(len(paths), 'file')})"
    else:
        for within in below.values():
            yield from _lines(within, depth + 1)


@contextmanager
def sending(console: Console, total: int) -> Iterator[Callable[[int], None]]:
    """Show a progress bar, and give a function that advances it by a number of bytes.

    Where there is no terminal, a line is printed for each tenth of a large push.
    """
    columns = (bars.BarColumn(), bars.DownloadColumn(), bars.TransferSpeedColumn())
    with bars.Progress(
        "Pushing",
        *columns,
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        yield partial(_advance, bar, bar.add_task("", total=total), total)


def _advance(bar: bars.Progress, task: bars.TaskID, total: int, size: int) -> None:
    before = int(bar.tasks[0].completed)
    bar.advance(task, size)
    step = max(total // 10, 10**8)
    if not bar.console.is_terminal and (before + size) // step > before // step:
        bar.console.print(f"{decimal(before + size)} of {decimal(total)} sent")
