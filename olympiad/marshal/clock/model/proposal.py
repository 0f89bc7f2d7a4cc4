"""How much of the time that a seat lost in outages its extensions have not yet made up for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.orders import End, Extend, Shorten
from olympiad.marshal.clock.model.started_round import StartedRound


@dataclass
class Span:
    """One outage or one extension, with those of its seconds that have not been set off yet."""

    at: float
    """When the outage began, or the extension was given."""
    seconds: float
    is_common: bool
    """Whether the outage or the extension applied to every seat."""


def extensions(
    started_rounds: Sequence[tuple[Order, StartedRound]], home: str | None
) -> list[Span]:
    """The extensions for that home or for everyone, less what was taken back, the
    earliest first.
    """
    given: list[Span] = []
    for (_, before), (order, after) in pairwise(started_rounds):
        is_common = not order.get("home")
        if not is_common and order["home"] != home:
            continue
        if Extend.matches(order):
            given.append(Span(order["at"], order["seconds"], is_common))
        elif Shorten.matches(order):
            _take(order["seconds"], (it for it in reversed(given) if it.is_common == is_common))
        elif End.matches(order):  # A seat's own extra time lies at the end of its clock.
            cut = before.left(order["at"], home) - after.left(order["at"], home)
            _take(cut, sorted(given, key=lambda it: (it.is_common, -it.at)))
    return given


def outstanding(losses: Iterable[Span], given: Iterable[Span]) -> float:
    """The seconds of those losses that no extension has made up for.

    An extension counts only against outages that had begun when it was given. An extension for
    everyone counts only against outages of everyone. Each is set against the latest outage first,
    which leaves the most for the other extensions.
    """
    debts = sorted((Span(**vars(each)) for each in losses), key=attrgetter("at"), reverse=True)
    for each in sorted(given, key=attrgetter("is_common"), reverse=True):
        begun = (debt for debt in debts if debt.at <= each.at)
        _take(each.seconds, (debt for debt in begun if debt.is_common or not each.is_common))
    return sum(debt.seconds for debt in debts)


def _take(seconds: float, spans: Iterable[Span]) -> None:
    for span in spans:
        taken = min(seconds, span.seconds)
        span.seconds, seconds = span.seconds - taken, seconds - taken
