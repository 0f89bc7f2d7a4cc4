"""A question or a call, and the rules by which the staff take it and answer it. Pure."""

from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict, cast

from olympiad.marshal.errors import Declined, Outdated
from olympiad.marshal.journal.model.entries import Answer, Claim, Question
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.messages.model.message import only, stored
from olympiad.marshal.messages.model.text import LONGEST_FROM_STAFF, as_written

STOCK_ANSWERS = {
    "yes": "Yes.",
    "no": "No.",
    "statement": "The statement answers this.",
    "no comment": "No comment.",
    "unclear": "The question is unclear. Ask one that can be answered with yes or no.",
    "done": "Done.",
}
"""A contestant reads these in their own language."""


class StaffAnswer(TypedDict):
    at: float
    by: str
    text: str
    stock: NotRequired[str]
    to_all: NotRequired[bool]
    replaced: NotRequired[bool]
    """Whether a later answer has corrected it."""


class StaffTicket(TypedDict):
    """A ticket as the desk and `olympiad questions` show it."""

    ticket: str
    kind: str
    seat: str
    at: float
    task: NotRequired[str]
    text: NotRequired[str]
    why: NotRequired[str]
    language: NotRequired[str]
    claimed: str | None
    answers: list[StaffAnswer]


@dataclass
class Ticket:
    """A question or a call, with what the staff have done about it.

    `claim` and `answer` return the message to post. If that has been posted already they return it
    again, so a request whose reply was lost can be repeated.
    """

    asked: Entry
    claims: list[Entry] = field(default_factory=list)
    answers: list[Entry] = field(default_factory=list)

    @property
    def holder(self) -> str | None:
        return self.claims[-1]["by"] if self.claims else None

    def marked_answers(self) -> list[dict[str, Any]]:
        """The answers, with `replaced` on those that were corrected."""
        last = max((n for n, each in enumerate(self.answers) if each.get("corrects")), default=0)
        return [
            {**it, "replaced": True} if n < last else {**it} for n, it in enumerate(self.answers)
        ]

    def for_staff(self) -> StaffTicket:
        answers = [only(each, *StaffAnswer.__annotations__) for each in self.marked_answers()]
        own = {"claimed": self.holder, "answers": answers}
        return cast(StaffTicket, only(self.asked, *StaffTicket.__annotations__) | own)

    def claim(self, by: str, now: float, instead_of: str | None = None) -> Entry:
        """Take the ticket. To take it over from someone else, name them in `instead_of`."""
        if self.holder == by:
            return self.claims[-1]
        if self.answers:
            raise self._answered()
        if self.holder not in (None, instead_of):
            raise self._taken()
        return self._step(Claim(**only(self.asked, "seat", "home", "ticket"), by=by), now)

    def answer(self, text: str, by: str, now: float, *, to_all: bool, seen: int) -> Entry:
        """Return the message that answers the ticket.

        `text` may be the name of a stock answer. An answer to all shows the question too. `seen` is
        how many answers the sender knew of. A further answer corrects those, and goes to all if one
        of them did.
        """
        asked, last = self.asked, self.answers[-1] if self.answers else {}
        if to_all and not Question.matches(asked):
            raise Declined("call to all", "only a question can be answered to all")
        stock = key if (key := text.strip().lower()) in STOCK_ANSWERS else None
        text = STOCK_ANSWERS[stock] if stock else as_written(text, LONGEST_FROM_STAFF)
        to_all = to_all or any(each.get("to_all") for each in self.answers)
        if (last.get("by"), last.get("text"), bool(last.get("to_all"))) == (by, text, to_all):
            return last
        if len(self.answers) > seen:
            raise self._answered()
        if not last and Question.matches(asked) and self.holder not in (None, by):
            raise self._taken()
        whom = (
            {"to_all": True, "question": asked["text"], "task": asked.get("task")}
            if to_all
            else only(asked, "seat", "home")
        )
        corrects = text != last.get("text", text) or None
        said = {"text": text, "stock": stock, "by": by, "corrects": corrects}
        return self._step(Answer.read({"ticket": asked["ticket"], **said, **whom}), now)

    def _step(self, message: TypedEntry, now: float) -> Entry:
        """The ticket's next message. It is dated after the others, whatever their gates' clocks."""
        earlier = [*self.claims, *self.answers]
        at = max([now, *(each["at"] + 0.001 for each in earlier)])
        return stored(message, f"{self.asked['id']}-step-{len(earlier)}", at)

    def _taken(self) -> Outdated:
        why = f"{self.holder} has taken it; to answer it all the same, add --take-over"
        return Outdated("taken", why, by=self.holder, ticket=self.for_staff())

    def _answered(self) -> Outdated:
        by, text = self.answers[-1]["by"], self.answers[-1]["text"]
        why = f"{by} has answered it already; to replace that, add --correct:\n{text}"
        return Outdated("answered already", why, by=by, ticket=self.for_staff())
