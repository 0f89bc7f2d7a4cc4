"""Bringing every contestant's work to this machine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan, Seat
from olympiad.errors import BadInput, OlympiadError
from olympiad.evidence.anonymous import anonymous_id, write_key
from olympiad.evidence.anonymous import key_file as key_file
from olympiad.evidence.draft import drafting
from olympiad.evidence.fetch import AT_ONCE as AT_ONCE
from olympiad.evidence.fetch import Fetcher, Job
from olympiad.evidence.findings import Brief
from olympiad.evidence.hand_ins import receipts
from olympiad.evidence.manifest import JOURNAL, Entrant, Manifest
from olympiad.evidence.restores import late_restores
from olympiad.marshal.model import journal
from olympiad.marshal.model.chain import Chain, Flaw, Harm
from olympiad.marshal.model.clock import Clock
from olympiad.marshal.model.orders import Collected
from olympiad.marshal.model.run import Run
from olympiad.marshal.model.state import State
from olympiad.marshal.model.timeline import Timeline
from olympiad.prose import listed


@dataclass(frozen=True)
class Collection:
    manifest: Manifest
    receipt: str
    """The SHA-256 of its list of checksums."""
    flaws: Sequence[Flaw] = ()
    """The journal's."""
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
    folder: Path,
    round: str | None,
    anonymous: Keyring | None,
    progress: Callable[[], None],
    received: Callable[[int], None] = lambda _: None,
) -> Collection:
    """The folder appears when it is whole. With a keyring, entrants get ids that derive from it.

    `progress` is called for each seat, and `received` with the bytes that arrive.
    """
    if folder.exists() or (anonymous and key_file(folder).exists()):
        raise BadInput(f"{folder} or its key exists, and a collection is never overwritten")
    state, now = await marshal.clock_of(access)
    run = _chosen(state.clock(now), round, now)
    name, about = run.name if run else None, plan.event.about
    seats = _seats(plan, state, name, anonymous)
    required = next((each.required for each in plan.event.rounds if each.name == name), ())

    with drafting(folder) as draft:
        hall, jobs = Timeline((await _journal(access))[1].entries, name, now), {}
        handed_in = receipts(hall.journal, name)
        for called, seat in sorted(seats.items()) if anonymous else seats.items():
            restores = () if anonymous else late_restores(hall.of(seat.home))
            start, own = run.start if run else None, handed_in.get(seat.home, {})
            brief = Brief(required, start, restores, bool(anonymous), own)
            jobs[called] = Job(seat, run, brief)
        entrants = await _fetch_all(Fetcher(access, draft, progress, received), jobs)
        data, chain = await _journal(access)
        if _deadlines(await marshal.state_of(access), name, now) != _deadlines(state, name, now):
            raise OlympiadError(f"{name} was extended while it was being collected")
        if receipts(chain.entries, name) != handed_in:
            raise OlympiadError("a last hand-in arrived while the work was being collected")

        for called, seat in () if anonymous else seats.items():
            entrant = entrants[called]
            entrant.name, entrant.home = seat.name, seat.home
            entrant.deadline = run.deadline(seat.home) if run else None
        manifest = Manifest(
            event=about.name,
            timezone=about.timezone,
            round=name,
            collected=now,
            anonymous=bool(anonymous),
            entrants=entrants,
        )
        receipt = draft.seal(manifest, {} if anonymous else {JOURNAL: data})
        if anonymous:
            write_key(draft.root / "key", seats)
        draft.collection.rename(folder)
        if anonymous:
            (draft.root / "key").rename(key_file(folder))

    try:
        if not any(entrant.error for entrant in entrants.values()):
            await marshal.give_order(access, Collected(round=name, receipt=receipt))
    except OlympiadError as error:
        return Collection(manifest, receipt, chain.flaws, str(error))
    return Collection(manifest, receipt, chain.flaws)


async def _fetch_all(fetcher: Fetcher, jobs: Mapping[str, Job]) -> dict[str, Entrant]:
    entrants = await fetcher.fetch(jobs, last_try=False)
    if failed := {called: job for called, job in jobs.items() if called not in entrants}:
        await _journal(fetcher.access)  # If it is the steward that fails, stop, and resume later.
        entrants |= await fetcher.fetch(failed, last_try=True)
    return {called: entrants[called] for called in jobs}


async def _journal(access: Access) -> tuple[bytes, Chain]:
    data = (await marshal.ask_steward(access, "read_journal")).encode(errors="surrogateescape")
    try:
        return data, journal.examine(data)
    except journal.Broken as error:
        raise OlympiadError(f"the journal cannot be read: {error}") from None


def _chosen(clock: Clock, name: str | None, now: float) -> Run | None:
    """The round to collect. None in an event without rounds, whose homes are taken as they are."""
    runs = {run.name: run for run in clock.runs}
    if name and name not in runs:
        raise BadInput(
            f"--round: {name} has not been run; those that have: {listed(runs) or 'none'}"
        )
    run = runs[name] if name else next(reversed(clock.runs), None)
    if run and now < run.last:
        raise OlympiadError(f"{run.name} is still running for someone; see `olympiad round status`")
    return run


def _seats(plan: Plan, state: State, round: str | None, keys: Keyring | None) -> dict[str, Seat]:
    """The seats to collect, by the name of each one's folder."""
    seats = [seat for seat in plan.seats if seat.spec.timed]
    if {seat.id: seat.home for seat in seats} != {s: p.home for s, p in state.spec.timed.items()}:
        raise BadInput(
            "the seats are not those that are deployed; undo that edit, or run `olympiad up`"
        )
    if not keys:
        return {seat.id: seat for seat in seats}
    return {anonymous_id(keys, round, seat): seat for seat in seats}


def _deadlines(state: State, round: str | None, now: float) -> list[object]:
    return [(run.nominal, run.own) for run in state.clock(now).runs if run.name == round]
