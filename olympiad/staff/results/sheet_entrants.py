"""Who the entrants are, when the scores come from a sheet."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from olympiad.config.people.categories import categories
from olympiad.config.people.roster import MAX_NAME, Row
from olympiad.config.people.roster_columns import CODE, Columns, bare
from olympiad.config.people.score_sheet import Known, ScoreRow, ScoreSheet
from olympiad.config.people.seating import seat_id
from olympiad.config.plan.without_a_hall import Contest
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.results.model.rulebook import Rulebook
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
        """Those of the collections, or else the roster's, or else whoever has a row."""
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
        listed = {
            home: Participant(label, seats[home], home, people[home].name, people[home].details)
            for home, label in labels(seats).items()
        }
        codes = {home: one.code or one.details.get(CODE, "") for home, one in people.items()}
        known = [Known(home, it.seat, codes[home], it.name or "") for home, it in listed.items()]
        return cls(contest, event, known, listed, {it.home: row for row, it in roster.items()}, out)

    @property
    def seats(self) -> set[str]:
        """Those of `seats.count`, if that is set."""
        return {seat_id(number + 1) for number in range(self.contest.settings.seats.count or 0)}

    def people(self, sheet: ScoreSheet) -> dict[str, Participant]:
        """By home. With no list of people, the sheet is read as a roster."""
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
        rows = self.rows or {row.who.key: self._as_in_a_roster(row) for row in sheet.rows}
        return rules.rulebook(categories(rules, rows, roster or path))

    def _as_in_a_roster(self, row: ScoreRow) -> Row:
        columns, cells = Columns([*row.cells], self.contest.roster_columns), [*row.cells.values()]
        group = ";".join(cells[at] for at in columns.places["group"])
        return Row(row.number, row.who.name, group=group, cells=row.cells)
