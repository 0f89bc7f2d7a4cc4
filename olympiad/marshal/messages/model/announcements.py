"""The board's announcements, and the rules for making and withdrawing one. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NotRequired, TypedDict, cast

from olympiad.marshal.errors import Declined, Outdated
from olympiad.marshal.journal.model.entries import Announcement, Withdrawal
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.message import only, stored
from olympiad.marshal.web.model.language_codes import best_match

_ECHO_SECONDS = 120
"""For this long, the latest announcement is not repeated word for word."""


class Withdrawn(TypedDict):
    at: float
    by: str


class StaffAnnouncement(TypedDict):
    """An announcement as the desk and `olympiad announce` show it."""

    number: int
    at: float
    by: str
    text: str
    versions: NotRequired[dict[str, str]]
    seat: NotRequired[str]
    request: NotRequired[str]
    withdrawn: NotRequired[Withdrawn]


class Announcements:
    """The announcements on the board.

    `make` and `withdraw` return the message to post. If that has been posted already they return it
    again, so a request whose reply was lost can be repeated.
    """

    def __init__(self, messages: Sequence[Entry], id_prefix: str) -> None:
        made = filter(Announcement.matches, messages)
        self._numbered = {it["id"]: (it.get("number", n), it) for n, it in enumerate(made, 1)}
        self._withdrawals = {it["announcement"]: it for it in messages if Withdrawal.matches(it)}
        self._id_prefix = id_prefix
        self.standing = [
            each for id, (_, each) in self._numbered.items() if id not in self._withdrawals
        ]
        """Those that have not been withdrawn, the earliest first."""

    def for_staff(self) -> dict[str, StaffAnnouncement]:
        """All announcements as the staff are shown them, by id."""
        return {id: self._shown(id) for id in self._numbered}

    def make(self, new: Announcement, now: float, seen: int | None) -> Entry:
        """Return the message that posts a new announcement.

        It is refused if someone else has just announced to the same audience, after the number
        `seen`. With None, that is not checked.
        """
        for _, each in self._numbered.values():
            if new.request and each.get("request") == new.request:
                if _says_the_same(each, new) and each.get("seat") == new.seat:
                    return each
                why = "it has already been announced, in other words"
                raise Outdated("announced otherwise", why, announcement=self._shown(each["id"]))
        highest = max((number for number, _ in self._numbered.values()), default=0)
        if theirs := [each for each in self.standing if each.get("seat") == new.seat]:
            last, shown = theirs[-1], self._shown(theirs[-1]["id"])
            if _says_the_same(last, new) and now < last["at"] + _ECHO_SECONDS:
                return last
            if seen is not None and shown["number"] > seen and last["by"] != new.by:
                why = f"{last['by']} has just announced: {last['text']}"
                raise Outdated("announced", why, by=last["by"], announcement=shown, seen=highest)
        number = highest + 1
        return stored(replace(new, number=number), f"{self._id_prefix}{number}", now)

    def withdraw(self, name: str, by: str, now: float) -> Entry:
        """Return the message that withdraws an announcement, named by its number or its id."""
        named = (it for id, (number, it) in self._numbered.items() if name in (id, str(number)))
        if not (found := next(named, None)):
            why = f"there is no announcement {name}; `olympiad announce --list` shows them"
            raise Declined("no such announcement", why)
        said = only(found, "text", "seat", "home")
        withdrawal = Withdrawal(announcement=found["id"], by=by, **said)
        new = stored(withdrawal, f"{found['id']}-withdrawn", now)
        return self._withdrawals.get(found["id"], new)

    def _shown(self, id: str) -> StaffAnnouncement:
        number, entry = self._numbered[id]
        shown = only(entry, *StaffAnnouncement.__annotations__) | {"number": number}
        if withdrawal := self._withdrawals.get(id):
            shown["withdrawn"] = only(withdrawal, "at", "by")
        return cast(StaffAnnouncement, shown)


def as_read(announcement: Entry, reads: Sequence[str]) -> Entry:
    """An announcement with the `text` for a reader of these languages, and then its `original`."""
    versions = announcement.get("versions", {})
    if not (code := best_match(reads, versions)):
        return announcement
    return {**announcement, "text": versions[code], "original": announcement["text"]}


def _says_the_same(posted: Entry, new: Announcement) -> bool:
    return (posted["text"], posted.get("versions")) == (new.text, new.versions)
