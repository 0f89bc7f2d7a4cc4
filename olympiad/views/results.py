"""The results, for a terminal and as JSON."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len, set_cell_size

from olympiad.marshal.results.model import wording
from olympiad.marshal.results.model.seals import Move
from olympiad.marshal.results.model.table import Standing
from olympiad.prose import printable
from olympiad.staff.results import jury_sheets
from olympiad.staff.results.table import Results

_LONGEST_NAME = 40


def lines(results: Results) -> Iterator[str]:
    """The table, with one line for each entrant however narrow the terminal is."""
    rulebook, labels = results.table.rulebook, [*map(results.label, results.tasks)]
    grid = [["division", "rank", "entrant", "total", "medal", *labels]]
    grid += ([printable(cell) for cell in _cells(results, row)] for row in results.rows)
    shown = [bool(rulebook.divisions), True, True, len(labels) > 1, bool(rulebook.medals)]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
    for cells in grid:
        padded = (
            set_cell_size(cell, width) if at in (0, 2, 4) else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(cells, widths, strict=True))
            if at >= len(shown) or shown[at]
        )
        yield "  ".join(padded).rstrip()
    if cut_offs := wording.cut_offs(results.table):
        yield from ("", *map(printable, cut_offs))
    if results.source:
        yield f"\n{results.source}"
    if seal := results.seal:
        yield f"\nSealed as version {seal.number}, with the checksum {seal.sha256}"
        yield from _moved(results, seal.moves)
    elif results.versions:
        yield f"\nChanged since version {results.versions[-1].number} was sealed:"
        yield from _moved(results, results.unsealed_moves)


def as_json(results: Results) -> dict[str, object]:
    """The results as JSON, with every column, whichever are chosen for posting."""
    table, seal = results.table, results.seal
    moves = () if results.anonymous else seal.moves if seal else results.unsealed_moves
    return {
        "final": not results.cautions,
        "cautions": results.cautions,
        "warnings": results.remarks,
        "rounds": results.rounds,
        "rules": wording.rules_used(table),
        "cutOffs": [
            {"division": it.division or None, "medal": it.medal.name}
            | {"places": it.places, "awarded": it.awarded, "lowest": it.lowest}
            for it in table.cut_offs
        ],
        "checksum": seal.sha256 if seal else None,
        "version": seal.number if seal else None,
        "moved": [{"seat": move.seat, "change": str(move)} for move in moves],
        "ranking": [*results.ranking()],
        "handIns": [*jury_sheets.sources(results)],
    }


def _cells(results: Results, row: Standing) -> Iterator[str]:
    yield from (row.division, str(row.rank or row.unranked or ""))
    yield f"{results.ids[row.home]} {results.name(row)[:_LONGEST_NAME]}"
    yield from (results.table.printed(row.total), row.medal or "")
    for rules, mark in results.marks(row):
        figure = mark.verdict if mark.raw is None else results.shown(rules, mark)
        yield figure + f" ({', '.join(mark.flags)})" * bool(mark.flags)


def _moved(results: Results, moves: Iterable[Move]) -> Iterator[str]:
    for move in () if results.anonymous else moves:
        yield f"  {printable(results.called(move))}: {printable(str(move), 1000)}"
