"""Which messages outlive a reset. Pure.

A reset takes down what belonged to the round before. What was said since that round ended belongs
to the one that is coming, and someone who has called is still waiting.
"""

from collections import defaultdict
from collections.abc import Iterable

from olympiad.marshal.clock.model.orders import ResetHomes
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.entries import Announcement, Answer, Call, Question, Withdrawal
from olympiad.marshal.journal.model.journal import Entry

MORNING_SECONDS = 6 * 3600
"""A message that is older than this at a reset is of the day before, and is taken down."""
_SKEW_SECONDS = 5
"""By the clocks of two gates, an answer may come this long before its question."""


def last_reset(state: State) -> float:
    return max((order["at"] for order in state.orders if ResetHomes.matches(order)), default=0)


def current(state: State, messages: Iterable[Entry]) -> list[Entry]:
    """Those of the messages that are on the board, the earliest first."""
    reset, clock = last_reset(state), state.planned
    every = sorted(messages, key=lambda entry: (entry["at"], entry["id"]))
    later = [each for each in every if each["at"] >= reset]
    recent = [each for each in every if reset - MORNING_SECONDS < each["at"] < reset]
    ended = clock.started_rounds[clock.cleared - 1].last if clock.cleared else reset
    by_ticket = defaultdict[str, list[Entry]](list)
    for reply in (each for each in recent if "ticket" in each and not is_asked(each)):
        by_ticket[reply["ticket"]].append(reply)
    kept = {each["id"] for each in recent if Announcement.matches(each) and each["at"] >= ended}
    kept |= {it["id"] for it in recent if Withdrawal.matches(it) and it["announcement"] in kept}
    # The names of tickets that were taken down are used again.
    for asked in {each["ticket"]: each for each in (*recent, *later) if is_asked(each)}.values():
        if asked["at"] < reset and (asked["at"] >= ended or Call.matches(asked)):
            replies = [
                r for r in by_ticket[asked["ticket"]] if r["at"] > asked["at"] - _SKEW_SECONDS
            ]
            if asked["at"] >= ended or not any(map(Answer.matches, replies)):
                kept |= {each["id"] for each in (asked, *replies)}
    return [*(each for each in recent if each["id"] in kept), *later]


def is_asked(message: Entry) -> bool:
    """Whether it is a question or a call."""
    return message["kind"] in (Question.kind, Call.kind)
