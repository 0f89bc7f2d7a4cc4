"""The board: announcements, and contestants' questions and calls with their answers. Pure.

A message is a journal entry that is also kept as a ConfigMap until the next reset, so that every
gate has it. A message never changes. Its id is its ConfigMap's name. Two messages that exclude each
other, such as two first claims to one question, get the same id, so the API server refuses one.
"""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict, cast

from olympiad.marshal.api.model.changes import Changes
from olympiad.marshal.clock.model.orders import ResetHomes
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import INVIGILATOR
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
"""These limits hold for each seat, and start again at a reset."""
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
    """A refusal that the pages can show in the reader's language.

    Its arguments are the name of its text in web/languages, and the reason in English.
    """

    def __str__(self) -> str:
        return str(self.args[1])


class StaffAnswer(TypedDict):
    at: float
    by: str
    text: str
    stock: NotRequired[str]
    to_all: NotRequired[bool]


class StaffTicket(TypedDict):
    """A ticket as the desk and `olympiad questions` show it."""

    ticket: str
    kind: str
    seat: str
    at: float
    task: NotRequired[str]
    text: NotRequired[str]
    why: NotRequired[str]
    claimed: str | None
    answers: list[StaffAnswer]


@dataclass
class Ticket:
    """A question or a call."""

    asked: Entry
    claims: list[Entry] = field(default_factory=list)
    answers: list[Entry] = field(default_factory=list)

    def for_staff(self) -> StaffTicket:
        answers = [_only(each, *StaffAnswer.__annotations__) for each in self.answers]
        own = {"claimed": self.claims[-1]["by"] if self.claims else None, "answers": answers}
        return cast(StaffTicket, _only(self.asked, *StaffTicket.__annotations__) | own)


class Board:
    def __init__(self, state: State, messages: Iterable[Entry]) -> None:
        self._state, self._resets = state, state.recorded.resets
        self.announcements: list[Entry] = []
        self.tickets: dict[str, Ticket] = {}
        self._shared: list[Entry] = []
        self._own: dict[str, list[Entry]] = {}
        since = last_reset(state)
        current = (each for each in messages if each["at"] >= since)
        self._by_time = sorted(current, key=lambda entry: (entry["at"], entry["id"]))
        self._changes: dict[str, Changes] = {}
        # An answer must come after its question, even if two machines' clocks disagree.
        for entry in sorted(self._by_time, key=lambda it: it["kind"] in (Claim.kind, Answer.kind)):
            if Announcement.matches(entry):
                self.announcements.append(entry)
            elif entry["kind"] in (Question.kind, Call.kind):
                self.tickets[entry["ticket"]] = Ticket(entry)
            elif ticket := self.tickets.get(entry["ticket"]):
                (ticket.claims if Claim.matches(entry) else ticket.answers).append(entry)
            home = entry.get("home")
            (self._own.setdefault(home, []) if home else self._shared).append(entry)

    def version(self, home: str) -> str:
        """A value that changes whenever the result of `seen_by` does."""
        return f"{self._resets}.{len(self._shared) + len(self._own.get(home, ()))}"

    def seen_by(self, home: str) -> dict[str, Any]:
        """What a contestant is shown. It says neither who else asked nor who answered."""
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

    def for_the_wall(self) -> dict[str, Any] | None:
        """The latest announcement to all."""
        public = [each for each in self.announcements if "home" not in each]
        return _only(public[-1], "at", "text") if public else None

    def changes(self, since: str) -> Changes:
        """The tickets and announcements that have changed since a desk's version of the board.

        A version is a number of messages, and a hash of the ids of that many of the earliest. So
        any gate can tell whether a desk has the beginning of its own board, whichever gate the
        desk last heard from. If it has not, as after a reset, it is sent the whole board.
        """
        count = int(found[1]) if (found := re.match(r"([0-9]{1,9})\.", since)) else 0
        if since not in self._changes and since != self._version_of(count):
            since, count = "", 0
        if since not in self._changes:
            new = self._by_time[count:]
            names = {each.get("ticket") for each in new}
            patch = {
                "tickets": {n: it.for_staff() for n, it in self.tickets.items() if n in names},
                "announcements": {
                    each["id"]: _only(each, "at", "by", "seat", "text")
                    for each in new
                    if Announcement.matches(each)
                },
            }
            version = self._version_of(len(self._by_time))
            self._changes[since] = Changes(since, version, [patch] if new else [])
        return self._changes[since]

    def _version_of(self, count: int) -> str:
        ids = " ".join(each["id"] for each in self._by_time[:count])
        return f"{count}.{hashlib.sha256(ids.encode()).hexdigest()[:16]}"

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
        """Take a ticket. To take it over from someone else, name them in `instead_of`."""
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

    def require_right_to(self, name: str, role: str) -> None:
        """An invigilator may take and answer calls, but must leave questions to the jury."""
        if role == INVIGILATOR and not Call.matches(self.ticket(name).asked):
            raise Declined("not allowed", "questions are for the jury")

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


def _short(ticket: str) -> str:
    """A ticket's name as it is shown: `seat-07-2` becomes `7-2`."""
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
