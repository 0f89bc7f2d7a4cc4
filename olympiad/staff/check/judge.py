"""Applying the rows to what was found at a seat. Pure."""

from collections.abc import Collection
from dataclasses import replace

from olympiad.config.plan.seat_plan import Seat
from olympiad.staff.check.findings import Findings
from olympiad.staff.check.rows import ROWS, Row
from olympiad.staff.check.verdict import SKIPPED, Verdict, failed, unchecked


def judge(findings: Findings, seat: Seat, skip: Collection[str]) -> dict[str, Verdict]:
    """The verdict of each row that applies to this seat."""
    rows = (row for row in ROWS if row.applies(findings.expected))
    found = {it.name: SKIPPED if it.name in skip else _verdict(findings, seat, it) for it in rows}
    return {name: verdict for name, verdict in found.items() if verdict}


def _verdict(findings: Findings, seat: Seat, row: Row) -> Verdict | None:
    observed, source = findings.observations[seat], row.name if row.is_step else row.probe
    if not source:
        return row.verdict(findings, seat, None)
    if source in observed.errors:
        return failed(
            (source == "assistant" and findings.lacking_servers) or observed.errors[source]
        )
    if source not in observed.passed:
        stopped = unchecked(f"it got no further than {list(observed.errors)[-1]}")
        return replace(stopped, follows=True)
    return row.verdict(findings, seat, observed.values.get(source))
