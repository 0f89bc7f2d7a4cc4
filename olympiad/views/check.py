"""The verdict, for people and for programs."""

from collections import defaultdict
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.prose import counted, listed
from olympiad.staff.check.rows import REMEDIES
from olympiad.staff.check.run import Checked, decision
from olympiad.staff.check.verdict import SKIPPED, Outcome

_STYLES = {Outcome.PASSED: "green", Outcome.FAILED: "bold red", Outcome.UNCHECKED: "yellow"}


def as_json(checked: Checked) -> dict[str, Any]:
    checks = [
        {"seat": seat, "check": row, "outcome": verdict.outcome, "why": verdict.why}
        | {"remedy": REMEDIES[row] if verdict.outcome is Outcome.FAILED else None}
        for seat, rows in checked.verdicts.items()
        for row, verdict in rows.items()
    ]
    return {"verdict": decision(checked), "checks": checks, "waiting": checked.waiting}


def show(checked: Checked, console: Console) -> None:
    table = Table("check", "passed", "failed", "not checked", box=None, pad_edge=False)
    notes, skipped = [], []
    for row, remedy in REMEDIES.items():
        seats = defaultdict(list)
        for seat, rows in checked.verdicts.items():
            if row in rows:
                seats[rows[row]].append(seat)
        if not seats:
            continue
        counts = {
            outcome: sum(
                len(names) for verdict, names in seats.items() if verdict.outcome is outcome
            )
            for outcome in Outcome
        }
        table.add_row(
            row, *(Text(str(n or "-"), _STYLES[o] if n else "") for o, n in counts.items())
        )
        skipped += [row] * (SKIPPED in seats)
        lines = [
            f"  {listed(names)}: {verdict.why}"
            for verdict, names in seats.items()
            if verdict.why and verdict != SKIPPED and not verdict.follows
        ]
        if counts[Outcome.FAILED]:
            notes.append(
                Text.assemble((f"\n{row} failed\n", "bold red"), "\n".join([*lines, f"  {remedy}"]))
            )
        elif lines:
            notes.append(Text.assemble((f"\n{row} was not checked\n", "yellow"), "\n".join(lines)))
    console.print(table)
    for note in notes:
        console.print(note)
    if checked.waiting:
        console.print(f"\nWaiting for spare room, and not checked: {listed(checked.waiting)}")
    console.print(f"\n{_last_word(checked, skipped)}", style="bold")


def _last_word(checked: Checked, skipped: list[str]) -> str:
    seats = checked.verdicts
    bad = sum(any(v.outcome is Outcome.FAILED for v in rows.values()) for rows in seats.values())
    but = f" Skipped: {listed(skipped, most=20)}." if skipped else ""
    return {
        "go": f"GO: {counted(len(seats), 'seat')} passed.",
        "no-go": f"NO-GO: {bad} of {counted(len(seats), 'seat')} failed.",
        "incomplete": "INCOMPLETE: nothing failed, but not all was checked. --skip waives a row.",
    }[decision(checked)] + but
