"""Who the entrants are, when the scores come from a sheet."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from olympiad.config.people.categories import categories
from olympiad.config.people.roster import MAX_NAME, Row, fold
from olympiad.config.people.roster_columns import CODE, Columns, bare
from olympiad.config.people.score_sheet import Known, ScoreRow, ScoreSheet
from olympiad.config.people.seating import seat_id
from olympiad.config.plan.without_a_hall import Contest
from olympiad.config.stack.sections.roles import groups_in
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.results.model.rulebook import Rulebook
from olympiad.prose import listed
from olympiad.staff.collect.participants import Participant
from olympiad.staff.results.collected import Collected
from olympiad.staff.results.columns import OWN
from olympiad.staff.results.from_collections import people_in


@dataclass(frozen=True)
class Entrants:
    contest: Contest
    event: str
    known: list[Known] | None
    """Those whom the sheet may have a row for, or None if it may have anyone."""
    listed: Mapping[str, Participant] = field(default_factory=dict)
    """Those who are in the table even with no row, by home."""
    rows: Mapping[str, Row] = field(default_factory=dict)
    """Their rows in the roster."""
    disqualified: Collection[str] = ()

    @classmethod
    def of(cls, contest: Contest, collected: Collected | None) -> "Entrants":
        """Take the entrants from the collections, or else the roster, or else the sheet's rows."""
        event, roster = contest.settings.about.name, contest.contestants()
        people = {one.home: one for one in roster.values()}
        seats, out = {home: seat_id(one.seat) for home, one in people.items()}, set[str]()
        if collected:
            people, seats = people_in(collected, contest) | people, {}
            for manifest in (each.manifest for each in collected.collections):
                for called, one in manifest.entrants.items():
                    seats[home := one.home or called] = called.partition("-earlier")[0]
                    (out.add if one.disqualified else out.discard)(home)
                event = manifest.event
        if not seats:
            return cls(contest, event, None)
        everyone = {
            home: Participant(label, seats[home], home, people[home].name, people[home].details)
            for home, label in labels(seats).items()
        }
        codes = {home: one.code or one.details.get(CODE, "") for home, one in people.items()}
        known = [Known(h, it.seat, codes[h], it.name or "") for h, it in everyone.items()]
        rows = {one.home: row for row, one in roster.items()}
        return cls(contest, event, known, everyone, rows, out)

    @property
    def seats(self) -> set[str]:
        """The seats that `seats.count` gives, if that is set."""
        return {seat_id(number + 1) for number in range(self.contest.settings.seats.count or 0)}

    def people(self, sheet: ScoreSheet) -> dict[str, Participant]:
        """The entrants by home. If no list of people is known, the sheet is read as a roster."""
        if self.listed:
            return {**self.listed}
        settings = self.contest.settings
        named = *(settings.seats.roster_columns.details or ()), *(settings.results.columns or ())
        shown = {*map(bare, named)} - {*OWN}
        people = {}
        for row in sheet.rows:
            who = row.who
            details = {CODE: who.code} if who.code else {}
            details |= {h: it[:MAX_NAME] for h, it in row.cells.items() if bare(h) in shown}
            people[who.key] = Participant(who.key, who.seat, who.key, who.name or None, details)
        return people

    def rulebook(self, sheet: ScoreSheet, path: Path) -> Rulebook:
        rules, roster = self.contest.settings.results, self.contest.settings.seats.roster
        return rules.rulebook(categories(rules, self._rows(sheet), roster or path))

    def mistakes(self, sheet: ScoreSheet) -> Iterator[str]:
        """Yield a problem for each row whose group does not compete.

        Otherwise a sheet that lists the staff would rank them, or let them set a task's top.
        """
        for row in () if self.listed else self._rows(sheet).values():
            if groups_in(row.group) and not self.contest.competes(row.group):
                yield f"row {row.number}: the group '{row.group}' does not compete; delete the row"

    def doubts(self, sheet: ScoreSheet) -> Iterator[str]:
        groups = {it for row in self._rows(sheet).values() for it in groups_in(row.group)}
        unofficial = self.contest.settings.results.unofficial
        if empty := [each for each in unofficial if fold(each) not in groups]:
            yield f"results.unofficial names {listed(empty)}, but that is no entrant's group."

    def _rows(self, sheet: ScoreSheet) -> Mapping[str, Row]:
        return self.rows or {row.who.key: self._as_in_a_roster(row) for row in sheet.rows}

    def _as_in_a_roster(self, row: ScoreRow) -> Row:
        columns, cells = Columns([*row.cells], self.contest.roster_columns), [*row.cells.values()]
        group = ";".join(cells[at] for at in columns.places["group"])
        return Row(row.number, row.who.name, group=group, cells=row.cells)
