"""Bringing every contestant's work to this machine."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from olympiad.cluster import marshal, orders
from olympiad.cluster.kube import Access
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.assistant.model.exchange import no_round_after
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.orders import Collected
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, StartedRound
from olympiad.marshal.grading.model.round_record import homes_meant
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.chain import Chain, Flaw, Harm
from olympiad.marshal.journal.model.timeline import Timeline
from olympiad.prose import listed
from olympiad.staff.collect.anonymous import anonymous_id, key_file, write_key
from olympiad.staff.collect.draft import drafting
from olympiad.staff.collect.exchanges import add_exchanges
from olympiad.staff.collect.fetch import Fetcher, Job
from olympiad.staff.collect.findings import Brief
from olympiad.staff.collect.hand_ins import receipts
from olympiad.staff.collect.manifest import JOURNAL, Entrant, Manifest
from olympiad.staff.collect.names import legible
from olympiad.staff.collect.participants import (
    Participant,
    People,
    participants,
    read_entrants,
    seat_or_home,
)
from olympiad.staff.collect.restores import late_restores
from olympiad.staff.collect.sentences import duration
from olympiad.staff.collect.verify import require_outside_collections


@dataclass(frozen=True)
class Collection:
    manifest: Manifest
    receipt: str
    """The SHA-256 of its list of checksums."""
    flaws: Sequence[Flaw] = ()
    """What is wrong with the journal."""
    unrecorded: str | None = None
    """Why the hall could not be told of it, if it could not."""

    @property
    def is_whole(self) -> bool:
        """Whether it lacks no work, and its journal is not forged."""
        is_forged = any(flaw.harm is Harm.FORGED for flaw in self.flaws)
        return not is_forged and all(each.is_whole for each in self.manifest.entrants.values())


async def collect(
    plan: Plan,
    access: Access,
    people: People,
    folder: Path,
    round: str | None,
    anonymous: Keyring | None,
    progress: Callable[[int], None],
    received: Callable[[int], None] = lambda _: None,
    only: Sequence[str] = (),
    discard_time: bool = False,
) -> Collection:
    """Collect a round's work into `folder`, which appears only when it is whole.

    The collection has everyone who entered the round, whether or not they are still on the roster.
    With an `anonymous` keyring, they get ids that derive from it. `progress` is called with the
    number of entrants as each is done, and `received` with the bytes that arrive.

    A collection of `only` some seats does not count as the round's. Any other closes the round, and
    so needs `discard_time` while a suspended seat still has time on its clock.
    """
    if folder.exists() or (anonymous and key_file(folder).exists()):
        raise BadInput(f"{folder} or its key exists, and a collection is never overwritten")
    require_outside_collections(folder)
    state, now = await _clock_after_an_end(access)
    started = _chosen(clock := state.clock(now), round)
    name, about = started.name if started else None, plan.event.about
    if not (record := (await read_entrants(access)).get(name)):
        raise OlympiadError(f"{name} is about to start; see `olympiad round status`")
    everyone = participants(record.seats, people)
    wanted = [each for given in only for each in _meant(given, everyone, state, people)]
    _require_over(clock, started, wanted, now)
    seats = {
        anonymous_id(anonymous, name, each.home) if anonymous else each.id: each
        for each in wanted or everyone
    }
    if started is clock.current and not (only or discard_time) and clock.unused_time:
        raise OlympiadError(f"{clock.unused_time}, as does `collect --discard-time`")
    required = next((each.required for each in plan.event.rounds if each.name == name), ())

    with drafting(folder) as draft:
        hall, jobs = Timeline((await _journal(access))[1].entries, name, now), {}
        handed_in = receipts(hall.journal, name)
        for called, seat in sorted(seats.items()) if anonymous else seats.items():
            restores = () if anonymous else late_restores(hall.of(seat.home))
            start, own = started.start if started else None, handed_in.get(seat.home, {})
            brief = Brief(required, start, restores, bool(anonymous), own, sorted(record.starters))
            is_early = started and now < started.deadline(seat.home)
            jobs[called] = Job(seat, None if is_early else started, brief)
        fetcher = Fetcher(access, draft, partial(progress, len(jobs)), received)
        entrants = await _fetch_all(fetcher, jobs)
        folders = {seat.home: called for called, seat in seats.items()}
        asked_in = name or no_round_after(clock.resets)
        await add_exchanges(
            access, asked_in, folders, entrants, draft.collection, anonymous=bool(anonymous)
        )
        data, chain = await _journal(access)
        homes, later = [seat.home for seat in seats.values()], await marshal.state_of(access)
        if _deadlines(later, name, homes, now) != _deadlines(state, name, homes, now):
            raise OlympiadError(f"{name} was extended while it was being collected")
        since = receipts(chain.entries, name)
        if any(since.get(home) != handed_in.get(home) for home in homes):
            raise OlympiadError("a last hand-in arrived while the work was being collected")

        for called, seat in seats.items():
            _mark_sanction(entrant := entrants[called], clock, started, seat.home, bool(anonymous))
            if not anonymous:
                entrant.name, entrant.details = seat.name, dict(seat.details)
                entrant.home, its_run = seat.home, jobs[called].started
                entrant.deadline = its_run.deadline(seat.home) if its_run else None
        manifest = Manifest(
            event=about.name,
            timezone=about.timezone,
            round=name,
            collected=now,
            anonymous=bool(anonymous),
            entrants=entrants,
            partial=bool(only),
            details_chosen=True,
        )
        receipt = draft.seal(manifest, {} if anonymous else {JOURNAL: data})
        if anonymous:
            write_key(draft.root / "key", seats)
        draft.collection.rename(folder)
        if anonymous:
            (draft.root / "key").rename(key_file(folder))

    try:
        if not only and not any(entrant.error for entrant in entrants.values()):
            order = Collected(round=name, receipt=receipt, discard_time=discard_time or None)
            await orders.give_order(access, order)
    except OlympiadError as error:
        return Collection(manifest, receipt, chain.flaws, str(error))
    return Collection(manifest, receipt, chain.flaws)


async def _clock_after_an_end(access: Access) -> tuple[State, float]:
    """The state and the time, once a `round end` that was given just now has taken effect."""
    state, now = await marshal.clock_of(access)
    if (started := state.clock(now).current) and 0 < started.last - now <= LEAD_SECONDS + 1:
        await asyncio.sleep(started.last - now + 1)  # The cluster's time is read in whole seconds.
        return await marshal.clock_of(access)
    return state, now


async def _fetch_all(fetcher: Fetcher, jobs: Mapping[str, Job]) -> dict[str, Entrant]:
    entrants = await fetcher.fetch(jobs, last_try=False)
    if failed := {called: job for called, job in jobs.items() if called not in entrants}:
        await _journal(fetcher.access)  # If it is the steward that fails, stop, and resume later.
        entrants |= await fetcher.fetch(failed, last_try=True)
    return {called: entrants[called] for called in jobs}


async def _journal(access: Access) -> tuple[bytes, Chain]:
    data = await marshal.read_journal(access)
    try:
        return data, journal.examine(data)
    except journal.Broken as error:
        raise OlympiadError(f"the journal cannot be read: {error}") from None


def _chosen(clock: Clock, name: str | None) -> StartedRound | None:
    """The round to collect. None in an event without rounds, whose homes are taken as they are."""
    started_rounds = {started.name: started for started in clock.started_rounds}
    if name and name not in started_rounds:
        raise BadInput(
            f"--round: {name} has not been run; those that have: {listed(started_rounds) or 'none'}"
        )
    return started_rounds[name] if name else next(reversed(clock.started_rounds), None)


def _require_over(
    clock: Clock, started: StartedRound | None, only: Sequence[Participant], now: float
) -> None:
    """Refuse a round that is still running, unless `only` seats that are shut were asked for."""
    if not started or started.last <= now:
        return
    working = [
        s.id for s in only if now < started.deadline(s.home) and s.home not in clock.sanctions
    ]
    if working or not only:
        who = listed(working) or "someone"
        raise OlympiadError(
            f"{started.name} is still running for {who}; see `olympiad round status`"
        )


def _mark_sanction(
    entrant: Entrant, clock: Clock, started: StartedRound | None, home: str, anonymous: bool
) -> None:
    """Flag a suspension or a disqualification.

    An anonymous collection leaves out the reason, which could name the person.
    """
    if not (sanction := clock.sanctions.get(home)):
        return
    left = started and started.stopped.get(home)
    flag = f"the seat: is {sanction.phase}" + (f", with {duration(left)} unused" if left else "")
    entrant.disqualified = home in clock.disqualified
    entrant.flags.insert(0, flag if anonymous else f"{flag}: {legible(sanction.reason)}")


def _meant(
    given: str, everyone: Sequence[Participant], state: State, people: People
) -> list[Participant]:
    """The entrants who had that seat in the round or have it now, or have that code or name."""
    today = state.spec.places.get(who := seat_or_home(given, people))
    homes = homes_meant(who, {each.home: each.seat for each in everyone}, state.spec.places)
    if not (meant := [each for each in everyone if each.home in homes]):
        why = "rounds do not apply to" if today and not today.timed else "the round did not have"
        raise BadInput(f"--seat: {why} {who}; it had {listed(each.id for each in everyone)}")
    return meant


def _deadlines(state: State, round: str | None, homes: Sequence[str], now: float) -> list[float]:
    started_rounds = (
        started for started in state.clock(now).started_rounds if started.name == round
    )
    return [started.deadline(home) for started in started_rounds for home in (None, *homes)]
