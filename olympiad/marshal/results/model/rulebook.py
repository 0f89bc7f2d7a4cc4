"""The event's rules for its results: `olympiad:results`, as the hall is told it. Pure.

It is a stored format, in the hall's spec and in the journal.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil
from typing import Any

from olympiad.marshal.results.model.rounding import Rounding


@dataclass(frozen=True)
class Medal:
    """An award, such as `gold` or `qualified`, with how far down the table it reaches."""

    name: str
    number: int = 0
    """How many people from the top it takes in, if it has no `share`."""
    share: str = ""
    """As the organiser wrote it, like `1/12`, `0.25` or `25%`."""

    @property
    def fraction(self) -> Fraction:
        return Fraction(self.share.removesuffix("%")) / (100 if self.share.endswith("%") else 1)

    def places(self, ranked: int) -> int:
        """The last rank that gets this or a better medal, where so many people have a rank."""
        return ceil(self.fraction * ranked) if self.share else self.number


@dataclass(frozen=True)
class Category:
    """Where one entrant competes."""

    division: str = ""
    is_official: bool = True


@dataclass(frozen=True)
class Rulebook:
    decimals: int = 2
    medals: tuple[Medal, ...] = ()
    """The medals, the best first."""
    divisions: str = ""
    """The heading of the roster's column that gives each entrant's division."""
    unofficial: tuple[str, ...] = ()
    """The groups whose members are listed without a rank."""
    tie_break: tuple[str, ...] = ()
    """Each is `<round>` or `<round>/<task>`."""
    shows_best_live: bool = False
    categories: Mapping[str, Category] = field(default_factory=dict, hash=False)
    """By home. It is empty if the rules have neither divisions nor unofficial groups."""
    rounds_floats: bool = False
    """See `Rounding.is_of_floats`."""

    @property
    def rounding(self) -> Rounding:
        return Rounding(self.decimals, self.rounds_floats)

    def category(self, home: str) -> Category:
        return self.categories.get(home, _PLAIN)

    def may_rank(self, home: str, disqualified: Container[str]) -> bool:
        """Whether someone with a score would be ranked, and so could raise a task's top."""
        return home not in disqualified and self.category(home).is_official

    def within(self, division: str) -> str:
        """Words to follow a medal or a rank, like ` in year 9`."""
        return f" in {self.divisions} {division}" if division else ""

    def medals_in_prospect(self, homes: Iterable[str]) -> Iterator[str]:
        """How many of each medal each division would get, if everyone came and nobody tied."""
        sizes = Counter(it.division for it in map(self.category, homes) if it.is_official)
        for division, size in sorted(sizes.items()) if self.medals else ():
            ends = accumulate((min(size, it.places(size)) for it in self.medals), max, initial=0)
            spans = zip(self.medals, pairwise(ends), strict=True)
            given = ", ".join(f"{medal.name} {end - start}" for medal, (start, end) in spans)
            yield f"{given}, among {size}{self.within(division)}"

    def among(self, homes: Container[str]) -> "Rulebook":
        """The same rules, with the categories of just these people."""
        own = {h: it for h, it in self.categories.items() if h in homes}
        return replace(self, categories=own)

    def following(self, earlier: "Rulebook | None") -> "Rulebook":
        """These rules, in which someone who has left the roster keeps their `earlier` category.

        Their groups are not on record. So if the unofficial groups have changed in a way that
        could concern them, they have no category.
        """
        if not (earlier and (self.divisions or self.unofficial)):
            return self
        is_same_column = self.divisions.casefold() == earlier.divisions.casefold()
        then, now = ({*map(str.casefold, rules.unofficial)} for rules in (earlier, self))
        kept = {
            home: Category(it.division * is_same_column, it.is_official or not now)
            for home, it in earlier.categories.items()
            if not now or (now <= then if it.is_official else then <= now)
        }
        return replace(self, categories=kept | {**self.categories})

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Rulebook":
        import cattrs  # Not at the top, since reading a stack file has no use for it.

        return cattrs.structure(stored, cls)


_PLAIN = Category()
UNRECORDED = Rulebook(rounds_floats=True)
"""The rules of a round that was held before rulebooks were recorded."""
