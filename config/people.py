"""The plan of an event that has a roster, and the file that remembers its seating."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from olympiad.config.event import Event
from olympiad.config.plan import Plan, Seat, Unseated, make_plan, seat_id
from olympiad.config.roles import CONTESTANT, NO_ACCESS, OTHERS, groups_in, spec_for, specs_by_role
from olympiad.config.roster import Roster, Row, fold, read_roster
from olympiad.config.seating import Ambiguous, Seating, recognise, reseat
from olympiad.errors import BadInput, InvalidRoster
from olympiad.prose import listed

_MOST_GROUPS = 200


def load_plan(event: Event, folder: Path, stack: str) -> Plan:
    """The event's plan, with its roster.

    Like a lock file, the seating is brought up to date by whatever reads the roster.
    """
    seats, file = event.seats, _file(folder, stack)
    if not seats.roster:
        return make_plan(event)
    chosen = seats.roster_columns.model_dump(exclude_none=True)
    how = seats.roster_encoding, seats.roster_sheet, chosen, seats.roster_keep
    roster = read_roster(seats.roster, *how)
    spec, cells = specs_by_role(seats, event.roles), {row.group for row in roster.rows}
    granted = {cell: found for cell in cells if (found := spec_for(cell, event.groups, spec))}
    if not granted:
        raise BadInput(f"olympiad:groups gives nobody in {seats.roster} a seat")

    before = _read(file)
    batches = [[row for row in roster.rows if granted.get(row.group) is t] for t in spec.values()]
    try:
        after = reseat(before, batches, seats.draw)
    except Ambiguous as error:
        raise InvalidRoster(seats.roster, error.args) from None
    plan = make_plan(event, [(one, granted[one.group]) for one in after.people if one.present])

    pools = {seat.home: seat.pool for seat in plan.seats}
    placed = tuple(one.model_copy(update={"pool": pools.get(one.home)}) for one in after.people)
    if (after := after.model_copy(update={"people": placed})) != before:
        _write(file, after)
    unseated = (
        Unseated(
            row.name, f"{f'the group {row.group}' if row.group else 'no group'} gives no access"
        )
        for row in roster.rows
        if row.group not in granted
    )
    remarks = (*_doubts(event, roster), *_changes(before, after, file))
    plan = replace(plan, unseated=tuple(unseated), remarks=remarks)
    if not _columns_of(event):
        return plan
    owners = recognise([row for batch in batches for row in batch], after.people)
    return _with_cells(plan, roster, {person.home: row for row, person in owners.items()})


def _columns_of(event: Event) -> set[str]:
    """The headings that any `env` names."""
    variables = (
        *event.seats.env.values(),
        *(v for r in event.roles.values() for v in r.env.values()),
    )
    return {each.column for each in variables if each.column}


def _with_cells(plan: Plan, roster: Roster, rows: dict[str, Row]) -> Plan:
    """The plan, with what each seat's `env` takes from its row. `rows` are by home."""
    headings = {heading for row in roster.rows for heading in row.cells} | set(roster.ignored)
    if unknown := [name for name in _columns_of(plan.event) if fold(name) not in headings]:
        raise BadInput(
            f"env: {plan.event.seats.roster} has no column headed '{min(unknown)}'; "
            f"it has {listed(sorted(filter(None, headings)), most=20)}"
        )

    def with_cells(seat: Seat) -> Seat:
        row = rows[seat.home].cells if seat.home in rows else {}
        named = {name: each.column for name, each in seat.spec.each.env.items() if each.column}
        return replace(seat, cells={name: row.get(fold(c), "") for name, c in named.items()})

    seats = tuple(map(with_cells, plan.seats))
    unset = [f"{n} at {s.id}" for s in seats if s.name for n, cell in s.cells.items() if not cell]
    remarks = [f"The roster's cell is empty for {listed(unset)}."] if unset else []
    return replace(plan, seats=seats, remarks=(*plan.remarks, *remarks))


def names_by_home(folder: Path, stack: str) -> dict[str, str]:
    """The name of everyone who ever had a seat. Empty if the seating cannot be read."""
    with suppress(BadInput):
        return {one.home: one.name for one in _read(_file(folder, stack)).people}
    return {}


def _file(folder: Path, stack: str) -> Path:
    return folder / f"{stack}.seating.json"


def _doubts(event: Event, roster: Roster) -> Iterator[str]:
    yield from roster.columns.doubts([*_columns_of(event)])
    yield from _of_groups(event, roster)
    present = {OTHERS}.union(*map(groups_in, {row.group for row in roster.rows}))
    if empty := [group for group in event.groups if fold(group) not in present]:
        yield f"Nobody on the roster is in the group {listed(empty)}."
    times = Counter((fold(row.name), fold(row.group)) for row in roster.rows)
    if twice := {row.name for row in roster.rows if times[fold(row.name), fold(row.group)] > 1}:
        yield f"Listed more than once, and given a seat each time: {listed(sorted(twice))}."


def _of_groups(event: Event, roster: Roster) -> Iterator[str]:
    """Of groups that grant no role: each that is nearly one that does, and then the rest."""
    known = {*map(fold, event.groups), *specs_by_role(event.seats, event.roles), NO_ACCESS}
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


def _changes(before: Seating, after: Seating, file: Path) -> Iterator[str]:
    old, new = ({one.home: one for one in each.people if one.present} for each in (before, after))
    if renamed := [
        f"{old[home].name} is {one.name} ({seat_id(one.seat)})"
        for home, one in new.items()
        if home in old and fold(old[home].name) != fold(one.name)
    ]:
        yield f"Read with more of their names, and with their old homes: {listed(renamed)}."
    left = [f"{one.name} ({seat_id(one.seat)})" for home, one in old.items() if home not in new]
    came = [f"{one.name} ({seat_id(one.seat)})" for home, one in new.items() if home not in old]
    if left and came:
        yield (
            f"Gone from the roster: {listed(left)}. New, with a new home: {listed(came)}. If a "
            f"name was only corrected, delete its new entry in {file.name} and correct the old."
        )


def _read(file: Path) -> Seating:
    try:
        seating = Seating.model_validate_json(file.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except FileNotFoundError:
        return Seating()
    except OSError as error:
        raise BadInput(f"cannot read {file}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise BadInput(
            f"{file} is damaged, or from a later release: {place}: {first['msg']}"
        ) from None
    if len({person.home for person in seating.people}) < len(seating.people):
        raise BadInput(f"{file} gives two people the same home")
    return seating


def _write(file: Path, seating: Seating) -> None:
    try:
        draft = file.with_suffix(".part")
        draft.write_text(seating.model_dump_json(indent=1) + "\n", encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise BadInput(f"cannot record the seating in {file}: {error.strerror}") from None
