"""Checking all the seats at once."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.marshal import read_state
from olympiad.cluster.readiness.diagnosis import WAITING
from olympiad.cluster.readiness.survey import Survey, look
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.marshal.clock.model.clock import Clock
from olympiad.staff.check.expected import Expected, expected_of
from olympiad.staff.check.findings import Findings
from olympiad.staff.check.judge import judge
from olympiad.staff.check.observe import Observation, observe
from olympiad.staff.check.rows import PROBES, ROWS
from olympiad.staff.check.targets import targets_of
from olympiad.staff.check.verdict import SKIPPED, Outcome, Verdict, Verdicts
from olympiad.staff.client.logins import make_room_for, slip_of, trust_of
from olympiad.staff.push.send import Materials

AT_ONCE = 256


@dataclass(frozen=True)
class Checked:
    verdicts: Verdicts
    waiting: list[str]
    """Seats that are not guaranteed and have no room. They are not checked."""


def check(
    plan: Plan,
    access: Access,
    keyring: Keyring,
    seats: Sequence[Seat],
    skip: Collection[str],
    progress: Callable[[], None],
    materials: Materials | None = None,
) -> Checked:
    (hall, clock), trust = _ask(access), trust_of(plan.event, keyring)
    expected = expected_of(materials, access, clock if hall else None) if materials else Expected()
    expected = replace(expected, extra=bool(plan.extra), assistant=bool(plan.event.assistant))
    holdups = hall.seats([seat.id for seat in seats]) if hall else {}
    waiting = [seat for seat, holdup in holdups.items() if holdup == WAITING]
    targets = {seat: targets_of(plan.event, seat, hall) for seat in seats if seat.id not in waiting}

    def visit(seat: Seat, rows: Collection[str]) -> Observation:
        arguments: dict[str, tuple[object, ...]] = {
            "reach": (targets[seat].closed | targets[seat].allowed,)
        }
        arguments |= expected.arguments(seat)
        probes = {probe: arguments.get(probe, ()) for row, probe in PROBES.items() if row in rows}
        observed = observe(slip_of(plan.event, seat, keyring, clock), trust, probes)
        progress()
        return observed

    make_room_for(AT_ONCE)
    rows = {row.name for row in ROWS if row.applies(expected)} - set(skip)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        observations = dict(
            zip(targets, threads.map(partial(visit, rows=rows), targets), strict=True)
        )
    judged = partial(judge, Findings(plan, hall, observations, targets, expected), skip=skip)

    # A seat may have been slow only because of the others' checks, so it is tried again.
    slow = [seat for seat in observations if _is_slow(judged(seat))]
    with ThreadPoolExecutor(AT_ONCE) as threads:
        again = threads.map(partial(visit, rows=rows & {"speed", "gpu"}), slow)
        for seat, observed in zip(slow, again, strict=True):
            observations[seat].values |= observed.values
    return Checked({seat.id: judged(seat) for seat in observations}, waiting)


def _is_slow(verdicts: dict[str, Verdict]) -> bool:
    return "speed" in verdicts and verdicts["speed"].outcome is Outcome.FAILED


def _ask(access: Access) -> tuple[Survey | None, Clock]:
    try:
        state = asyncio.run(read_state(access))
        return asyncio.run(look(access)), state.recorded if state else Clock(())
    except ClusterAway:  # Seats work without the API server, and most rows do not need it.
        return None, Clock(())


def decision(checked: Checked) -> str:
    """`go`, `no-go` or `incomplete`.

    Only the organiser can waive a row, so one that could not be checked is no go.
    """
    every = [verdict for rows in checked.verdicts.values() for verdict in rows.values()]
    outcomes = {verdict.outcome for verdict in every if verdict != SKIPPED}
    if Outcome.FAILED in outcomes:
        return "no-go"
    return "go" if outcomes == {Outcome.PASSED} else "incomplete"
