"""The part of an event that its results need, for a folder that may describe no hall at all.

The stack file may lack every key that only a hall needs, or be missing. Nothing here writes a file.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from olympiad.config.people.roster import Row, fold, read_roster
from olympiad.config.people.seating import Ambiguous, Person, recognise, reseat
from olympiad.config.people.seating_file import SeatingFile
from olympiad.config.stack.event import About, Event
from olympiad.config.stack.explain import explain
from olympiad.config.stack.load import sections_in
from olympiad.config.stack.sections.results import Results
from olympiad.config.stack.sections.roles import Groups, Roles, spec_for, specs_by_role
from olympiad.config.stack.sections.rounds import Round
from olympiad.config.stack.sections.seats import Seats
from olympiad.config.stack.stackfile import find_stack_file, read_config, stack_name
from olympiad.config.stack.values.fields import (
    Bytes,
    Duration,
    Millicores,
    Section,
    Several,
    written,
)
from olympiad.errors import InvalidEvent, InvalidRoster


class _About(About):
    name: str = ""
    domain: str = ""


class _Seats(Seats):
    cpu: Millicores = written(1)
    memory: Bytes = written("1Gi")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        """Turn off the inherited check: with no count and no roster, the scores name the people."""
        return self


class _Round(Round):
    duration: Duration = written("1h")


class Settings(Section):
    about: _About = Field(alias="event", default_factory=_About)
    seats: _Seats = written({})
    roles: Roles = written({})
    groups: Groups = written({})
    rounds: Several[_Round] = ()
    results: Results = written({})


@dataclass(frozen=True)
class Contest:
    folder: Path
    settings: Settings
    seating: SeatingFile | None = None

    @classmethod
    def read(cls, folder: Path, stack: str | None) -> "Contest":
        if not (stack or any(folder.glob("Pulumi.*.yaml"))):
            return cls(folder, Settings())
        sections, problems = sections_in(read_config(file := find_stack_file(folder, stack)))
        of_a_hall = _keys(Event) - _keys(Settings)
        own = {name: value for name, value in sections.items() if name not in of_a_hall}
        try:
            settings = Settings.model_validate(own, context={"folder": folder.absolute()})
        except ValidationError as error:
            raise InvalidEvent([*problems, *explain(error, Event)]) from None
        if problems:
            raise InvalidEvent(problems)
        return cls(folder, settings, SeatingFile.of(folder, stack_name(file)))

    @property
    def practice(self) -> set[str]:
        return {each.name for each in self.settings.rounds if each.practice}

    @property
    def roster_columns(self) -> Mapping[str, tuple[str, ...]]:
        return self.settings.seats.roster_columns.model_dump(exclude_none=True, by_alias=True)

    def competes(self, group: str) -> bool:
        """Whether someone with that cell for their groups sits the rounds."""
        settings = self.settings
        spec = spec_for(group, settings.groups, specs_by_role(settings.seats, settings.roles))
        return bool(spec and spec.timed)

    def people(self) -> dict[str, Person]:
        """Everyone whom the seating file remembers, by home."""
        return self.seating.people() if self.seating else {}

    def contestants(self) -> dict[Row, Person]:
        """The roster's contestants, seated as `plan` would seat them. With no roster, nobody."""
        seats, groups = self.settings.seats, self.settings.groups
        if not (seats.roster and self.seating):
            return {}
        specs = specs_by_role(seats, self.settings.roles)
        variables = (it for spec in specs.values() for it in spec.each.env.values())
        how = seats.roster_encoding, seats.roster_sheet, self.roster_columns, seats.roster_keep
        rows = read_roster(seats.roster, *how, [it.column for it in variables if it.column]).rows
        granted = {cell: spec_for(cell, groups, specs) for cell in {row.group for row in rows}}
        batches = [[row for row in rows if granted[row.group] is it] for it in specs.values()]
        try:
            seating = reseat(
                self.seating.read(), batches, seats.draw, seats.apart and fold(seats.apart)
            )
            owners = recognise([row for batch in batches for row in batch], seating.people)
        except Ambiguous as error:
            raise InvalidRoster(seats.roster, error.args) from None
        return {row: one for row, one in owners.items() if (it := granted[row.group]) and it.timed}


def _keys(model: type[Section]) -> set[str]:
    return {field.alias or name for name, field in model.model_fields.items()}
