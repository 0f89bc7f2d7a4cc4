"""The results that a journal holds, whether it is the hall's own or a collection's. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

from olympiad.config.plan.credentials import Keyring
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.standings import (
    graded_rounds,
    rounds_in_the_total,
    seats_of,
    table_of,
)
from olympiad.marshal.results.model.rulebook import Rulebook
from olympiad.prose import listed
from olympiad.staff.collect.participants import People, participants
from olympiad.staff.results.naming import naming
from olympiad.staff.results.table import Heading, Results


class NothingToRank(OlympiadError):
    """No round with a graded task has been run."""


@dataclass(frozen=True)
class Record:
    """What a journal says, up to the time `now`."""

    book: Gradebook
    clock: Clock
    now: float

    @property
    def graded(self) -> list[StartedRound]:
        return graded_rounds(self.book, self.clock.started_rounds)

    def chosen(self, names: Sequence[str]) -> list[StartedRound]:
        """The rounds to rank: those that are named, or else all that count towards the total.

        A practice round is ranked only if it is named, or if no other has been run.
        """
        graded = self.graded
        if {*names} - {each.name for each in graded}:
            known = listed(each.name for each in graded) or "none"
            raise BadInput(f"--round: those that were run with graded tasks: {known}")
        if not graded:
            raise NothingToRank("no round with a graded task has been run")
        if names:
            return [each for each in graded if each.name in names]
        return rounds_in_the_total(self.book, graded)

    def results(
        self,
        about: Heading,
        rounds: Sequence[StartedRound],
        people: People,
        anonymous: Keyring | None = None,
        rulebook: Rulebook | None = None,
    ) -> Results:
        """The results of those rounds, by the rules on record unless `rulebook` is given.

        The caller adds the cautions.
        """
        book, names = self.book, [each.name for each in rounds]
        everyone = {each.home: each for each in participants(seats_of(book, rounds), people)}
        ids, order = naming(everyone, names, anonymous)
        table = table_of(book, rounds, self.clock.disqualified, order, rulebook)
        return Results(about, self.now, names, table, everyone, ids, bool(anonymous), book)
