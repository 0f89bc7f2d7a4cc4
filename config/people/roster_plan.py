"""The plan of an event that has a roster."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from olympiad.config.languages.language_files import read_languages, require_texts
from olympiad.config.people.categories import categories
from olympiad.config.people.draw import side_by_side
from olympiad.config.people.roster import Roster, Row, fold, read_roster
from olympiad.config.people.roster_languages import RosterLanguages
from olympiad.config.people.seating import Ambiguous, Person, Seating, is_called, recognise, reseat
from olympiad.config.people.seating_changes import changes
from olympiad.config.people.seating_file import SeatingFile
from olympiad.config.plan.seat_plan import Plan, Seat, Unseated, make_plan
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.roles import (
    CONTESTANT,
    NO_ACCESS,
    OTHERS,
    groups_in,
    spec_for,
    specs_by_role,
)
from olympiad.config.stack.sections.seats import Seats
from olympiad.errors import BadInput, InvalidRoster
from olympiad.prose import listed

_MOST_GROUPS = 200


def load_plan(event: Event, folder: Path, stack: str) -> Plan:
    """Make the event's plan, reading its roster and its languages if it has them.

    This also brings the seating file up to date, so every command that reads the roster does so.
    """
    require_texts(event.about.language, languages := read_languages(folder))
    return replace(_plan_of_seats(event, folder, stack), languages=languages)


def _plan_of_seats(event: Event, folder: Path, stack: str) -> Plan:
    seats, file = event.seats, SeatingFile.of(folder, stack)
    if not seats.roster:
        return make_plan(event)
    chosen = seats.roster_columns.model_dump(exclude_none=True, by_alias=True)
    how = seats.roster_encoding, seats.roster_sheet, chosen, seats.roster_keep
    roster = read_roster(seats.roster, *how, secret=[*_columns_of(event)])
    _require_columns(event, roster)
    spec, cells = specs_by_role(seats, event.roles), {row.group for row in roster.rows}
    granted = {cell: found for cell in cells if (found := spec_for(cell, event.groups, spec))}
    if not granted:
        raise BadInput(f"olympiad:groups gives nobody in {seats.roster} a seat")

    before, deployed = file.keep_only(roster.details), Seating()
    with suppress(BadInput):  # The hall can do without the copy, and the next `up` replaces it.
        deployed = SeatingFile.deployed(folder, stack).keep_only(roster.details)
    batches = [[row for row in roster.rows if granted.get(row.group) is t] for t in spec.values()]
    try:
        after = _reseated(before, deployed, batches, seats)
    except Ambiguous as error:
        raise InvalidRoster(seats.roster, error.args) from None
    plan = make_plan(event, [(one, granted[one.group]) for one in after.people if one.present])

    pools = {seat.home: seat.pool for seat in plan.seats}
    placed = tuple(one.model_copy(update={"pool": pools.get(one.home)}) for one in after.people)
    if (after := after.model_copy(update={"people": placed})) != before:
        file.write(after)
    unseated = (
        Unseated(
            row.name, f"{f'the group {row.group}' if row.group else 'no group'} gives no access"
        )
        for row in roster.rows
        if row.group not in granted
    )
    since = {one.home: one for one in deployed.people or before.people}
    plan = replace(plan, changes=tuple(changes(since, {one.home: one for one in placed})))
    owners = recognise([row for batch in batches for row in batch], placed)
    rows = {person.home: row for row, person in owners.items()}
    languages = RosterLanguages(rows.values(), folder)
    remarks = (
        *_doubts(event, roster),
        *languages.doubts(),
        *_of_changes(plan),
        *_of_neighbours(seats.apart, placed, rows),
    )
    plan = replace(plan, unseated=tuple(unseated), remarks=remarks, columns=_uses(event, roster))
    competing = {seat.home: rows[seat.home] for seat in plan.seats if seat.name and seat.spec.timed}
    plan = replace(plan, categories=categories(event.results, competing, seats.roster))
    return _with_cells(plan, rows, languages)


def _reseated(
    before: Seating, deployed: Seating, batches: Sequence[Sequence[Row]], seats: Seats
) -> Seating:
    """Work out the new seating.

    It keeps everyone who was in the last deployment, even if the seating file was deleted.
    """
    start, homes = before if before.people else deployed, {one.home for one in deployed.people}
    known = recognise([row for batch in batches for row in batch], start.people)
    if doubts := [
        f"row {row.number}: the code {row.code} is {one.name}'s, and {row.name} would take over "
        f"their home and results. If that is the same person, run `olympiad seat rename "
        f"{one.seat} {shlex.quote(row.name)}`. If not, give them another code, or delete the row, "
        "run `olympiad plan` and add the row again"
        for row, one in known.items()
        if one.home in homes and row.code and row.code == one.code and not is_called(one, row.name)
    ]:
        raise Ambiguous(*doubts)
    apart = seats.apart and fold(seats.apart)
    after = reseat(start, batches, seats.draw, apart, renumber=not before.people)
    kept = {one.home for one in after.people}
    lost = (p.model_copy(update={"present": False}) for p in deployed.people if p.home not in kept)
    return after.model_copy(update={"details": before.details, "people": (*after.people, *lost)})


def _uses(event: Event, roster: Roster) -> dict[str, tuple[str, ...]]:
    others = {"apart": [*filter(None, [event.seats.apart])], "env": [*_columns_of(event)]}
    others["divisions"] = [*filter(None, [event.results.divisions])]
    every = zip(roster.headings, roster.columns.uses(others), strict=True)
    uses: dict[str, tuple[str, ...]] = {}
    for heading, its in every:  # Of two columns with one heading, the first is read.
        uses.setdefault(heading, its)
    return {heading: its for heading, its in uses.items() if heading}


def _columns_of(event: Event) -> set[str]:
    """The headings of the roster's columns from which environment variables get their values."""
    variables = (
        *event.seats.env.values(),
        *(v for r in event.roles.values() for v in r.env.values()),
    )
    return {each.column for each in variables if each.column}


def _require_columns(event: Event, roster: Roster) -> None:
    headings = roster.columns.headings
    for key, wanted in {
        "env": _columns_of(event),
        "seats.apart": {event.seats.apart or ""},
    }.items():
        if unknown := [name for name in wanted if name and fold(name) not in headings]:
            raise BadInput(
                f"{key}: {event.seats.roster} has no column headed '{min(unknown)}'; "
                f"it has {listed(sorted(filter(None, headings)), most=20)}"
            )


def _with_cells(plan: Plan, rows: dict[str, Row], languages: RosterLanguages) -> Plan:
    """Add to each seat the variables, extra time, surname and language from its row of the roster.

    `rows` is keyed by home.
    """

    def with_cells(seat: Seat) -> Seat:
        row = rows.get(seat.home) or Row(0, "")
        named = {name: each.column for name, each in seat.spec.each.env.items() if each.column}
        cells = {name: row.cells.get(fold(column), "") for name, column in named.items()}
        extra_time = row.extra_time or seat.extra_time
        return replace(
            seat,
            cells=cells,
            extra_time=extra_time,
            surname=row.surname,
            language=languages.of(row),
        )

    seats = tuple(map(with_cells, plan.seats))
    unset = [f"{n} at {s.id}" for s in seats if s.name for n, cell in s.cells.items() if not cell]
    remarks = [f"The roster's cell is empty for {listed(unset)}."] if unset else []
    return replace(plan, seats=seats, remarks=(*plan.remarks, *remarks))


def _doubts(event: Event, roster: Roster) -> Iterator[str]:
    yield from roster.remarks
    named = event.seats.apart or "", event.results.divisions or ""
    yield from roster.columns.doubts([*_columns_of(event), *named])
    yield from _of_groups(event, roster)
    present = {OTHERS}.union(*map(groups_in, {row.group for row in roster.rows}))
    named_groups = dict.fromkeys((*event.groups, *event.results.unofficial))
    if empty := [group for group in named_groups if fold(group) not in present]:
        yield f"Nobody on the roster is in the group {listed(empty)}."
    people = [(row.name, (fold(row.name), fold(row.group), row.code)) for row in roster.rows]
    times = Counter(who for _, who in people)
    if twice := {name for name, who in people if times[who] > 1}:
        yield f"Listed more than once, and given a seat each time: {listed(sorted(twice))}."


def _of_groups(event: Event, roster: Roster) -> Iterator[str]:
    """Warnings about groups that grant no role.

    A group that looks like a misspelling of a known one gets its own warning, and the rest share
    one.
    """
    known = {*map(fold, event.groups), *specs_by_role(event.seats, event.roles), NO_ACCESS}
    known |= {*map(fold, event.results.unofficial)}
    rows: dict[str, list[int]] = {}
    for row in roster.rows:
        rows.setdefault(row.group, []).append(row.number)
    strange = [cell for cell in rows if cell and not groups_in(cell) & known]
    role, others = event.groups.get(OTHERS, CONTESTANT), []
    for cell in strange[:_MOST_GROUPS]:
        near = (get_close_matches(group, known, 1, 0.75) for group in sorted(groups_in(cell)))
        if nearest := next(filter(None, near), None):
            yield (
                f"Row {listed(rows[cell])} of the roster has the group '{cell}', and so the role "
                f"{role}. Did you mean '{nearest[0]}'?"
            )
        else:
            others.append(cell)
    if others and OTHERS not in event.groups:
        yield (
            f"The group {listed([*others, *strange[_MOST_GROUPS:]])} has no role, so its people "
            'are contestants. Give it one in olympiad:groups, or say there that "*" is contestant.'
        )


def _of_changes(plan: Plan) -> Iterator[str]:
    gone, new = ([it for it in plan.changes if it.kind == kind] for kind in ("gone", "new"))
    if gone and new:
        yield (
            f"Gone from the roster: {listed(gone)}. New, with a new home: {listed(new)}. If a "
            "name was only corrected, run `olympiad seat rename OLD-SEAT 'NEW NAME'`."
        )


def _of_neighbours(apart: str | None, people: Iterable[Person], rows: dict[str, Row]) -> list[str]:
    if not apart:
        return []
    cells = {one.seat: rows[one.home].cells.get(fold(apart), "") for one in people if one.present}
    pairs = side_by_side({seat: fold(cell) for seat, cell in cells.items()})
    which = listed((f"{seat} and {seat + 1} ({cells[seat]})" for seat in pairs), most=20)
    return [f"These neighbours have the same {apart}: seats {which}."] if pairs else []
