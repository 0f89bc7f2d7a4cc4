"""The board: announcements, and contestants' questions and calls with their answers. Pure.

A message is a journal entry that stays a ConfigMap until the next reset, so every gate has it. It
never changes. Its id is its ConfigMap's name, so of two that must not both be, one is refused.
"""

import json
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from olympiad.marshal.clock.model.orders import ResetHomes
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.protocol import ENTRY_PREFIX
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.journal.model.entries import Announcement, Answer, Call, Claim, Question
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.typed_entry import TypedEntry

MESSAGES = f"{LABEL}=message"
KINDS = {each.kind for each in (Announcement, Answer, Call, Claim, Question)}
LONGEST = 1000
SECONDS_APART, MOST_OPEN, MOST_QUESTIONS, MOST_CALLS = 10, 3, 30, 60
"""Of one seat, between two resets."""
CALLS = ("fault", "toilet", "water")
STOCK_ANSWERS = {
    "yes": "Yes.",
    "no": "No.",
    "statement": "The statement answers this.",
    "no comment": "No comment.",
    "unclear": "The question is unclear. Ask one that can be answered with yes or no.",
    "done": "Done.",
}
"""A contestant reads these in their own language."""
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Declined(Refused):
    """A refusal that pages have a word for. Its arguments are that word, and the English."""

    def __str__(self) -> str:
        return str(self.args[1])


@dataclass
class Ticket:
    """A question or a call."""

    asked: Entry
    claims: list[Entry] = field(default_factory=list)
    answers: list[Entry] = field(default_factory=list)

    def for_staff(self) -> dict[str, Any]:
        answers = [_only(each, "at", "by", "text", "stock", "to_all") for each in self.answers]
        told = _only(self.asked, "ticket", "kind", "seat", "at", "task", "text", "why")
        return told | {
            "claimed": self.claims[-1]["by"] if self.claims else None,
            "answers": answers,
        }


class Board:
    def __init__(self, state: State, messages: Iterable[Entry]) -> None:
        self._state, self._resets = state, state.recorded.resets
        self.announcements: list[Entry] = []
        self.tickets: dict[str, Ticket] = {}
        self._shared: list[Entry] = []
        self._own: dict[str, list[Entry]] = {}
        since = last_reset(state)
        current = sorted((each for each in messages if each["at"] >= since), key=_order)
        for entry in current:
            if Announcement.matches(entry):
                self.announcements.append(entry)
            elif entry["kind"] in (Question.kind, Call.kind):
                self.tickets[entry["ticket"]] = Ticket(entry)
            elif ticket := self.tickets.get(entry["ticket"]):
                (ticket.claims if Claim.matches(entry) else ticket.answers).append(entry)
            home = entry.get("home")
            (self._own.setdefault(home, []) if home else self._shared).append(entry)

    def version(self, home: str) -> str:
        """It changes whenever `seen_by` does."""
        return f"{self._resets}.{len(self._shared) + len(self._own.get(home, ()))}"

    def seen_by(self, home: str) -> dict[str, Any]:
        """Nothing tells who else asked, or which of the staff wrote."""
        own = [each for each in self.tickets.values() if each.asked["home"] == home]
        told = [each for each in self.announcements if each.get("home") in (None, home)]
        theirs = {each.asked["ticket"] for each in own}
        told += (e for e in self._shared if Answer.matches(e) and e["ticket"] not in theirs)
        return {
            "announcements": [
                _only(each, "id", "at", "text", "stock", "question", "task")
                | {"personal": "home" in each}
                for each in sorted(told, key=lambda entry: entry["at"])
            ],
            "tickets": [
                _only(each.asked, "ticket", "kind", "at", "task", "text", "why")
                | {"claimed": bool(each.claims)}
                | {"answers": [_only(one, "id", "at", "text", "stock") for one in each.answers]}
                for each in own
            ],
        }

    def announce(self, text: str, seat: str | None, by: str, now: float) -> Entry:
        home = self._home(seat) if seat else None
        return _entry(Announcement(text=_text(text), seat=seat, home=home, by=by), now)

    def ask(self, seat: str, text: str, task: str, now: float) -> Entry:
        earlier = self._earlier(seat, Question.kind, MOST_QUESTIONS, now)
        if sum(not each.answers for each in earlier) >= MOST_OPEN:
            raise Declined("too many open", "wait for the answers to your earlier questions")
        about = _NOT_TEXT.sub("", task)[:100] or None
        ticket, home = self._next(seat), self._home(seat)
        question = Question(seat=seat, home=home, ticket=ticket, text=_text(text), task=about)
        return _entry(question, now, f"{self._resets}-{ticket}")

    def call(self, seat: str, why: str, now: float) -> Entry:
        if why not in CALLS:
            raise Refused(f"a call is for one of {', '.join(CALLS)}")
        earlier = self._earlier(seat, Call.kind, MOST_CALLS, now)
        if any(each.asked["why"] == why and not each.answers for each in earlier):
            raise Declined("already called", "you have called already")
        call = Call(seat=seat, home=self._home(seat), ticket=self._next(seat), why=why)
        return _entry(call, now, f"{self._resets}-{call.ticket}")

    def claim(self, name: str, by: str, now: float, instead_of: str | None = None) -> Entry:
        """To take over another's claim, say whose it is."""
        ticket = self.ticket(name)
        if ticket.claims and ticket.claims[-1]["by"] != instead_of:
            raise Declined("taken", f"{ticket.claims[-1]['by']} has taken it")
        claim = Claim(**_only(ticket.asked, "seat", "home", "ticket"), by=by)
        return _entry(claim, now, f"{self._resets}-{claim.ticket}-claim-{len(ticket.claims)}")

    def answer(self, name: str, text: str, by: str, now: float, *, to_all: bool = False) -> Entry:
        """`text` may be the name of a stock answer. An answer to all shows the question too."""
        asked = self.ticket(name).asked
        if to_all and not Question.matches(asked):
            raise Refused("only a question can be answered to all")
        stock = key if (key := text.strip().lower()) in STOCK_ANSWERS else None
        said = {"text": STOCK_ANSWERS[stock] if stock else _text(text), "stock": stock, "by": by}
        whom = (
            {"to_all": True, "question": asked["text"], "task": asked.get("task")}
            if to_all
            else _only(asked, "seat", "home")
        )
        return _entry(Answer.read({"ticket": asked["ticket"], **said, **whom}), now)

    def ticket(self, name: str) -> Ticket:
        if not (found := self.tickets.get(_short(name))):
            raise Refused(f"there is no question or call {name}; `olympiad questions` lists them")
        return found

    def _earlier(self, seat: str, kind: str, most: int, now: float) -> list[Ticket]:
        theirs = (each for each in self.tickets.values() if each.asked["seat"] == seat)
        earlier = [each for each in theirs if each.asked["kind"] == kind]
        if len(earlier) >= most:
            raise Declined("too many", "you have reached the limit; raise your hand")
        if earlier and now < earlier[-1].asked["at"] + SECONDS_APART:
            raise Declined("too soon", "wait ten seconds")
        return earlier

    def _next(self, seat: str) -> str:
        number = 1 + sum(each.asked["seat"] == seat for each in self.tickets.values())
        return _short(f"{seat}-{number}")

    def _home(self, seat: str) -> str:
        if not (place := self._state.spec.places.get(seat)):
            raise Refused(f"{seat} is not in the hall")
        return place.home


def last_reset(state: State) -> float:
    return max((order["at"] for order in state.orders if ResetHomes.matches(order)), default=0)


def config_map(message: Entry) -> Object:
    labels = dict([MESSAGES.split("=")])
    metadata = {"name": message["id"], "labels": labels}
    return {"metadata": metadata, "data": {"entry": json.dumps(message)}}


def messages_in(config_maps: Iterable[Object]) -> list[Entry]:
    return [json.loads(each["data"]["entry"]) for each in config_maps]


def _order(entry: Entry) -> tuple[bool, float]:
    """By time, but no answer before its question, whatever two machines' clocks say."""
    return entry["kind"] in (Claim.kind, Answer.kind), entry["at"]


def _short(ticket: str) -> str:
    """seat-07-2 is 7-2."""
    return ticket.lower().removeprefix("seat-").lstrip("0")


def _text(given: str) -> str:
    if not (text := _NOT_TEXT.sub("", given).strip()):
        raise Declined("empty", "there is no text")
    if len(text) > LONGEST:
        raise Declined("too long", f"the text has over {LONGEST} characters, which is the limit")
    return text


def _entry(message: TypedEntry, now: float, key: str = "") -> Entry:
    return {"id": ENTRY_PREFIX + (key or uuid.uuid4().hex), "at": now, **message.stored()}


def _only(entry: Entry, *names: str) -> dict[str, Any]:
    return {name: entry[name] for name in names if name in entry}
