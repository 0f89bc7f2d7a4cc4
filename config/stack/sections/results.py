"""`olympiad:results`: the rulebook."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, pairwise
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from olympiad.config.stack.sections.rounds import Round
from olympiad.config.stack.sections.seats import Seats
from olympiad.config.stack.values.fields import Section, Several, Whole, written
from olympiad.errors import InvalidEvent, Problem
from olympiad.marshal.results.model.rulebook import Category, Medal, Rulebook
from olympiad.marshal.tasks.model.task_rules import TaskKey
from olympiad.prose import listed

_METALS, _MANY = ("gold", "silver", "bronze"), 10**30
_SHARE = re.compile(r"\d{1,6}/[1-9]\d{0,5}|\d{0,3}\.\d{1,20}|\d{1,3}(\.\d{1,20})?%", re.ASCII)


def _medal(name: str, reach: str) -> Medal:
    return Medal(name, number=int(reach)) if reach.isdecimal() else Medal(name, share=reach)


def _reach(value: object) -> str:
    text = re.sub(r"\s", "", str(value))
    if re.fullmatch(r"1\.0+", text):  # Pulumi would pass 1.0 on as 1, which means one person.
        raise ValueError("write 1 for one person, or 100% for everyone")
    is_share = _SHARE.fullmatch(text) and 0 < _medal("", text).fraction <= 1
    if not (is_share or re.fullmatch(r"[1-9][0-9]{0,5}", text)):
        raise ValueError("must be a number of people, like 10, or a share of them, like 1/4 or 25%")
    return text


def _in_order(medals: dict[str, str]) -> dict[str, str]:
    """Sort the medals with the best first, since Pulumi keeps no order among a map's keys."""
    if any(not 0 < len(name) <= 40 for name in medals):
        raise ValueError("a medal's name must have from 1 to 40 characters")
    every = [_medal(name, reach) for name, reach in medals.items()]
    every.sort(key=lambda each: each.fraction if each.share else each.number)
    metals = [each for metal in _METALS for each in every if each.name.casefold() == metal]
    if len({bool(each.share) for each in every}) > 1 and len(metals) < len(every):
        raise ValueError("must be all shares or all numbers, to tell which award is the better")
    every = metals if len(metals) == len(every) else every
    for better, worse in (*pairwise(every), *combinations(metals, 2)):
        if bool(better.share) == bool(worse.share) and better.places(_MANY) >= worse.places(_MANY):
            raise ValueError(
                f"{worse.name} must reach further down than {better.name}. Count each from the "
                "top, with those who have a better medal, like {gold: 3, silver: 6}"
            )
    return {each.name: medals[each.name] for each in every}


def _round_or_task(text: str) -> str:
    if not re.fullmatch(r"[^/]+(/[^/]+)?", text):
        raise ValueError(f"'{text}' must be a round or one of its tasks, like day-1/spirals")
    return text


Reach = Annotated[str, BeforeValidator(_reach, json_schema_input_type=float | str)]


class Results(Section):
    decimals: Annotated[Whole, Field(ge=0, le=8)] = 2
    """To how many decimal places the points of each task or part are rounded. A half goes up."""
    medals: Annotated[dict[str, Reach], AfterValidator(_in_order)] = written({})
    """Each award, with how far it reaches from the top, like `{gold: 1/12, silver: 1/4}`.

    Give shares of the ranked entrants, or numbers like `{qualified: 20}`. Each takes in at least
    so many, counting those with a better award, and everyone who ties with the last of them.
    """
    divisions: str | None = None
    """The heading of a column of the roster. People with the same value there are ranked apart."""
    unofficial: Several[str] = ()
    """Groups of the roster whose people are listed, but take no rank or medal from anyone."""
    tie_break: Several[Annotated[str, AfterValidator(_round_or_task)]] = ()
    """Rounds, or tasks like `day-1/spirals`, whose points decide between equal totals, in order."""
    show_best_live: bool = False
    """Whether contestants see the best live score so far in each task, with no name."""
    columns: Several[str] | None = None
    """What the public table shows beside the rank, the medal and the total.

    Choose from `seat`, `name`, the headings in `seats.rosterColumns.details`, `raw`, `parts` and
    `notes`. If this is unset, it shows them all.
    """

    def rulebook(self, categories: Mapping[str, Category]) -> Rulebook:
        return Rulebook(
            decimals=self.decimals,
            medals=tuple(_medal(name, reach) for name, reach in self.medals.items()),
            divisions=self.divisions or "",
            unofficial=self.unofficial,
            tie_break=tuple(dict.fromkeys(self.tie_break)),
            shows_best_live=self.show_best_live,
            categories=categories if self.divisions or self.unofficial else {},
        )

    def require_tie_breaks(self, graded: Collection[TaskKey]) -> None:
        """Refuses a tie-break that is none of its round's graded tasks, once that round has any."""
        for index, name in enumerate(self.tie_break):
            round, _, task = name.partition("/")
            known = [each for its_round, each in graded if its_round == round]
            if task and known and task not in known:
                what = f"{round} has no graded task {task}; it has {listed(known)}"
                raise InvalidEvent([Problem(f"results.tieBreak[{index}]", what)])


def results_can_be_ranked(
    results: Results, seats: Seats, rounds: tuple[Round, ...]
) -> Iterator[Problem]:
    for key, given in (("divisions", results.divisions), ("unofficial", results.unofficial)):
        if given and not seats.roster:
            yield Problem(f"results.{key}", "needs seats.roster")
    known = {each.name: each for each in rounds}
    for index, name in enumerate(results.tie_break if rounds else ()):
        key, round = f"results.tieBreak[{index}]", name.partition("/")[0]
        if round not in known:
            hint = f". Name a task with its round, like {rounds[-1].name}/{name}" * (round == name)
            yield Problem(key, f"no round is called {round}; see {listed(known)}{hint}")
        elif known[round].practice:
            yield Problem(key, f"{round} is for practice, and so is not in the results")
