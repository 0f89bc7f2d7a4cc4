"""The board: announcements, and contestants' questions and calls with their answers. Pure."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from olympiad.marshal.api.model.changes import Changes
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.model.hall_spec import INVIGILATOR
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.protocol import ENTRY_PREFIX
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.journal.model.entries import (
    Announcement,
    Answer,
    Call,
    Claim,
    Question,
    Withdrawal,
)
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.announcements import Announcements, as_read
from olympiad.marshal.messages.model.carry_over import current, is_asked
from olympiad.marshal.messages.model.message import only, stored
from olympiad.marshal.messages.model.text import (
    LONGEST_FROM_STAFF,
    LONGEST_QUESTION,
    as_written,
    versions_as_written,
    without_controls,
)
from olympiad.marshal.messages.model.tickets import Ticket

MESSAGES = f"{LABEL}=message"
KINDS = {each.kind for each in (Announcement, Answer, Call, Claim, Question, Withdrawal)}
SECONDS_APART, MOST_OPEN, MOST_QUESTIONS, MOST_CALLS = 10, 3, 30, 60
"""These limits hold for each seat, and count the tickets that are on the board."""
CALLS = ("fault", "toilet", "water")


class Board:
    def __init__(self, state: State, messages: Iterable[Entry]) -> None:
        self._state, self._resets = state, state.recorded.resets
        self._by_time, self._id_prefix = current(state, messages), f"{ENTRY_PREFIX}{self._resets}-"
        self.announcements = Announcements(self._by_time, f"{self._id_prefix}announced-")
        self.tickets = {each["ticket"]: Ticket(each) for each in filter(is_asked, self._by_time)}
        self._counts = Counter(each.get("home") for each in self._by_time)
        self._changes: dict[str, Changes] = {}
        for entry in self._by_time:
            if not is_asked(entry) and (ticket := self.tickets.get(entry.get("ticket", ""))):
                (ticket.claims if Claim.matches(entry) else ticket.answers).append(entry)
        self._for_all = [
            answer
            for ticket in self.tickets.values()
            for answer in ticket.marked_answers()
            if answer.get("to_all")
        ]

    def version(self, home: str) -> str:
        """A value that changes whenever the result of `seen_by` does."""
        return f"{self._resets}.{self._counts[None] + self._counts[home]}"

    def seen_by(self, home: str, reads: Sequence[str] = ()) -> dict[str, Any]:
        """What a contestant who reads these languages is shown.

        It says neither who else asked nor who answered.
        """
        own = {name: each for name, each in self.tickets.items() if each.asked["home"] == home}
        told = [each for each in self.announcements.standing if each.get("home") in (None, home)]
        told += (each for each in self._for_all if each["ticket"] not in own)
        said = "id", "at", "text", "stock", "corrects", "replaced"
        return {
            "announcements": [
                only(as_read(each, reads), *said, "original", "question", "task")
                | {"personal": "home" in each}
                for each in sorted(told, key=lambda entry: entry["at"])
            ],
            "tickets": [
                only(each.asked, "ticket", "kind", "at", "task", "text", "why")
                | {"claimed": bool(each.claims)}
                | {"answers": [only(one, *said) for one in each.marked_answers()]}
                for each in own.values()
            ],
        }

    def for_the_wall(self, reads: Sequence[str] = ()) -> dict[str, Any] | None:
        """The latest announcement to all that stands."""
        public = [each for each in self.announcements.standing if "home" not in each]
        return only(as_read(public[-1], reads), "at", "text") if public else None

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
            names = {each.get("ticket") or each.get("announcement", each["id"]) for each in new}
            announcements = self.announcements.for_staff().items()
            patch = {
                "tickets": {n: it.for_staff() for n, it in self.tickets.items() if n in names},
                "announcements": {id: each for id, each in announcements if id in names},
            }
            version = self._version_of(len(self._by_time))
            self._changes[since] = Changes(since, version, [patch] if new else [])
        return self._changes[since]

    def _version_of(self, count: int) -> str:
        ids = " ".join(each["id"] for each in self._by_time[:count])
        return f"{count}.{hashlib.sha256(ids.encode()).hexdigest()[:16]}"

    def announce(
        self,
        text: str,
        seat: str | None,
        by: str,
        now: float,
        *,
        request: str | None = None,
        seen: int | None = None,
        versions: Mapping[str, str] | None = None,
    ) -> Entry:
        text, home = as_written(text, LONGEST_FROM_STAFF), self._home(seat) if seat else None
        others = versions_as_written(versions) if versions else None
        new = Announcement(text=text, versions=others, seat=seat, home=home, by=by, request=request)
        return self.announcements.make(new, now, seen)

    def ask(
        self, seat: str, text: str, task: str, now: float, language: str | None = None
    ) -> Entry:
        """A question that is waiting already is not asked again, since a reply can be lost."""
        text, about = as_written(text, LONGEST_QUESTION), without_controls(task)[:100] or None
        waiting = [each.asked for each in self._of(seat, Question.kind) if not each.answers]
        if same := next((q for q in waiting if (q["text"], q.get("task")) == (text, about)), None):
            return same
        self._require_a_turn(seat, Question.kind, MOST_QUESTIONS, now)
        if len(waiting) >= MOST_OPEN:
            raise Declined("too many open", "wait for the answers to your earlier questions")
        ticket, home = self._next(seat), self._home(seat)
        question = Question(
            seat=seat, home=home, ticket=ticket, text=text, task=about, language=language
        )
        return stored(question, self._id_prefix + ticket, now)

    def call(self, seat: str, why: str, now: float, language: str | None = None) -> Entry:
        if why not in CALLS:
            raise Refused(f"a call is for one of {', '.join(CALLS)}")
        if any(each.asked["why"] == why and not each.answers for each in self._of(seat, Call.kind)):
            raise Declined("already called", "you have called already")
        self._require_a_turn(seat, Call.kind, MOST_CALLS, now)
        ticket, home = self._next(seat), self._home(seat)
        call = Call(seat=seat, home=home, ticket=ticket, why=why, language=language)
        return stored(call, self._id_prefix + call.ticket, now)

    def claim(self, name: str, by: str, now: float, instead_of: str | None = None) -> Entry:
        return self.ticket(name).claim(by, now, instead_of)

    def answer(
        self, name: str, text: str, by: str, now: float, *, to_all: bool = False, seen: int = 0
    ) -> Entry:
        return self.ticket(name).answer(text, by, now, to_all=to_all, seen=seen)

    def require_right_to(self, name: str, role: str) -> None:
        """An invigilator may take and answer calls, but must leave questions to the jury."""
        if role == INVIGILATOR and not Call.matches(self.ticket(name).asked):
            raise Declined("not allowed", "questions are for the jury")

    def ticket(self, name: str) -> Ticket:
        if not (found := self.tickets.get(short_name(name))):
            why = f"there is no question or call {name}; `olympiad questions` lists them"
            raise Declined("no such ticket", why)
        return found

    def _of(self, seat: str, *kinds: str) -> list[Ticket]:
        theirs = (each for each in self.tickets.values() if each.asked["seat"] == seat)
        return [each for each in theirs if each.asked["kind"] in kinds]

    def _require_a_turn(self, seat: str, kind: str, most: int, now: float) -> None:
        if len(earlier := self._of(seat, kind)) >= most:
            raise Declined("too many", "you have reached the limit; raise your hand")
        if earlier and now < earlier[-1].asked["at"] + SECONDS_APART:
            raise Declined("too soon", "wait ten seconds")

    def _next(self, seat: str) -> str:
        names = (each.asked["ticket"] for each in self._of(seat, Question.kind, Call.kind))
        number = 1 + max((int(name.rpartition("-")[2]) for name in names), default=0)
        return short_name(f"{seat}-{number}")

    def _home(self, seat: str) -> str:
        if not (place := self._state.spec.places.get(seat)):
            raise Declined("no such seat", f"{seat} is not in the hall")
        return place.home


def config_map(message: Entry) -> Object:
    labels = dict([MESSAGES.split("=")])
    metadata = {"name": message["id"], "labels": labels}
    return {"metadata": metadata, "data": {"entry": json.dumps(message)}}


def messages_in(config_maps: Iterable[Object]) -> list[Entry]:
    return [json.loads(each["data"]["entry"]) for each in config_maps]


def short_name(ticket: str) -> str:
    """A ticket's name as it is shown: `seat-07-2` becomes `7-2`."""
    return ticket.lower().removeprefix("seat-").lstrip("0")
