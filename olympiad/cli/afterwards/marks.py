"""The command that takes marks by hand from a sheet."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Reason, Yes, confirm, warn
from olympiad.errors import BadInput
from olympiad.prose import counted, listed, printable

if TYPE_CHECKING:
    from olympiad.marshal.marking.model.replies import MarkChange
    from olympiad.staff.grading.marks_sheet import Cell


def marks(
    event_folder: EventFolder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV or xlsx file.")],
    round: Annotated[str, typer.Option(help="The round that it is for.", show_default=False)] = "",
    by: Annotated[
        str, typer.Option(help="Who marked. By default, your user name.", show_default=False)
    ] = "",
    reason: Reason = "",
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Its column `id` has an anonymous collection's ids.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="A CSV file's encoding.")] = "utf-8",
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook to read.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Give the marks in a sheet, for tasks that are marked by hand. It first shows what changes.

    The sheet has a column `seat` or `code`, and one for each `<task>` or `<task>/<part>`. An empty
    cell changes nothing.
    """
    import asyncio
    from dataclasses import replace
    from functools import partial

    from olympiad.cluster import marshal
    from olympiad.config.people.score_sheet import read_score_sheet
    from olympiad.marshal.marking.model.requests import GiveMarks, ListMarkedTasks
    from olympiad.staff.collect.anonymous import anonymous_id
    from olympiad.staff.grading import marks_sheet

    (plan, access), signed = event_folder.cluster(), marshal.signed(reason)
    tasks = marks_sheet.tasks_meant(asyncio.run(marshal.ask(access, ListMarkedTasks())), round)
    id_of = partial(anonymous_id, event_folder.workspace().keyring()) if anonymous else None
    read = read_score_sheet(
        file,
        [each.rules for each in tasks],
        marks_sheet.entrants(tasks, event_folder.people(), id_of),
        chosen=plan.event.seats.roster_columns.model_dump(exclude_none=True, by_alias=True),
        encoding=encoding,
        sheet=sheet,
    )
    warn(*read.remarks)
    if read.unread:
        warn(f"These columns name no task that is marked by hand: {listed(read.unread)}.")
    cells = marks_sheet.cells_of(file, read, tasks)
    request = GiveMarks(
        marks=[each.given for each in cells],
        blind=anonymous,
        sheet=printable(file.name),
        by=f"{printable(by, 60)} (entered by {signed['by']})" if by.strip() else signed["by"],
        reason=signed["reason"],
    )
    preview = asyncio.run(marshal.ask(access, replace(request, is_a_preview=True)))
    changes = [*marks_sheet.changes_in(file, cells, preview)]
    for line in _lines(changes, len(cells)):
        typer.echo(line)
    if dry_run or not changes:
        return
    if not reason.strip() and any(change.needs_a_reason for _, change in changes):
        raise BadInput("this changes someone else's marks, or a sealed table; give a --reason")
    if not yes:
        confirm("Give these marks?")
    asyncio.run(marshal.ask(access, replace(request, marks=[cell.given for cell, _ in changes])))
    typer.echo(f"Gave {counted(len(changes), 'mark')}, journalled as those of {request.by}.")


def _lines(changes: "Sequence[tuple[Cell, MarkChange]]", every: int) -> Iterator[str]:
    for cell, change in changes:
        was = (
            "new" if change.before is None else f"was {_figure(change.before)}, by {change.was_by}"
        )
        lack = "; they have no hand-in" * change.has_no_work
        lack += "; `overrule` has given them a score, which comes first" * change.is_overruled
        yield f"{printable(str(cell.who))}, {cell.column}: {_figure(change.after)} ({was}{lack})"
    new = sum(change.before is None for _, change in changes)
    yield f"{new} new, {len(changes) - new} changed, {every - len(changes)} as they were."


def _figure(mark: float | str | None) -> str:
    return f"{mark:.15g}" if isinstance(mark, float) else str(mark)
