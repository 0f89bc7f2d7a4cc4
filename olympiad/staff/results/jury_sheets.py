"""The rows of the jury's sheets: what is behind each figure, and who decided what. Pure.

An anonymous row has no time, hash, worker or reason, since each of those could say who it is.
"""

from collections.abc import Iterator, Mapping
from operator import itemgetter

from olympiad.marshal.grading.model.gradebook import Whose
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.marking.model.appeals import appeals_in
from olympiad.marshal.marking.model.hand_marks import latest_marks
from olympiad.marshal.results.model.table import Standing
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import local
from olympiad.staff.collect.names import legible
from olympiad.staff.results.table import Cell, Results

Row = dict[str, Cell]


def sources(results: Results) -> Iterator[Row]:
    """A row for each figure, with the rulings that stand on it."""
    for row in results.rows if results.has_hand_ins else ():
        who = results.who(row)
        for rules, mark in results.marks(row):
            made, book, whose = mark.hand_in, results.book, (rules.key, row.home)
            run = mark.graded.run or mark.graded.result or {}
            named = None if results.anonymous else made
            parts = None, *(part.name for part in rules.parts)
            overruled = [entry for part in parts if (entry := book.overruled(*whose, part))]
            marked = latest_marks(book, rules, row.home)
            yield {
                **who,
                "round": rules.round,
                "task": legible(rules.name),
                "verdict": mark.verdict,
                "raw": mark.raw,
                "points": mark.points,
                "flags": ", ".join(mark.flags),
                "number": made.receipt.number if made else None,
                "handed in": local(named.at, results.about.timezone) if named else None,
                "sha256": named.receipt.sha256 if named else None,
                "worker": run.get("worker") if named else None,
                "seconds": run.get("seconds"),
                "files": results.folder(row, rules) if made else None,
                **_signed(results, "marked", [*marked.values()]),
                **_signed(results, "overruled", overruled),
                **_signed(
                    results, "counted", book.countings[whose][-1:] if book.ruled(*whose) else []
                ),
            }


def rulings(results: Results) -> list[Row]:
    """A row for each ruling on one entrant's score, even if it was withdrawn."""
    return _decisions(results, results.book.overrulings, results.book.countings)


def marks(results: Results) -> list[Row]:
    """A row for each mark by hand, even if it was changed later."""
    return _decisions(results, results.book.marks)


def appeals(results: Results) -> Iterator[Row]:
    """A row for each appeal, with the jury's latest answer."""
    for row in () if results.anonymous else results.rows:
        for rules in results.table.tasks:
            for made, answer in appeals_in(results.book.appeals.get((rules.key, row.home), ())):
                yield {
                    **_about(results, row, rules, made),
                    "appeal": made["text"],
                    "outcome": answer["outcome"] if answer else "open",
                    "answer": answer["text"] if answer else None,
                    **_signed(results, "answered", [answer] if answer else []),
                }


def versions(results: Results) -> Iterator[Row]:
    """A row for each seal, or for each entrant whom it moved."""
    for version in () if results.anonymous else results.versions:
        sealed: Row = {
            "version": version.number,
            "when": local(version.at, results.about.timezone),
            "by": version.by,
            "reason": version.reason,
            "sha256": version.sha256,
        }
        moved = [(results.called(move), str(move)) for move in version.moves]
        for who, change in moved or [("", "")]:
            yield sealed | {"moved": who, "change": change}


def _decisions(results: Results, *shelves: Mapping[Whose, list[Entry]]) -> list[Row]:
    """A row for each entry in `shelves`, the earliest first.

    Anonymous results keep the table's order, since the times could say who is who.
    """
    found = [
        (entry["at"], _about(results, row, rules, entry) | _decision(entry, not results.anonymous))
        for row in results.rows
        for rules in results.table.tasks
        for shelf in shelves
        for entry in shelf.get((rules.key, row.home), ())
    ]
    return [row for _, row in (found if results.anonymous else sorted(found, key=itemgetter(0)))]


def _about(results: Results, row: Standing, rules: TaskRules, entry: Entry) -> Row:
    when = None if results.anonymous else local(entry["at"], results.about.timezone)
    return {"when": when, **results.who(row), "round": rules.round, "task": legible(rules.name)}


def _decision(entry: Entry, named: bool) -> Row:
    return {
        "part": entry.get("part"),
        "ruling": entry["kind"],
        "value": entry["score"] if "score" in entry else entry["number"] or "frozen",
        "by": entry.get("by") if named else None,
        "reason": entry.get("reason") if named else None,
        "comment": entry.get("comment") if named else None,
    }


def _signed(results: Results, ruling: str, entries: list[Entry]) -> Row:
    """Who gave these rulings, when and why. Those on several parts are joined."""
    shown = [] if results.anonymous else entries
    cells = {
        "by": [entry.get("by", "") for entry in shown],
        "when": [local(entry["at"], results.about.timezone) for entry in shown],
        "reason": [entry.get("reason", "") for entry in shown],
    }
    return {f"{ruling} {name}": "; ".join(dict.fromkeys(it)) or None for name, it in cells.items()}
