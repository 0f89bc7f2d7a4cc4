"""Announcements, and the queue of questions and calls, for a terminal."""

from collections.abc import Iterator, Sequence

from olympiad.config.languages.language_names import english_name
from olympiad.marshal.messages.model.announcements import StaffAnnouncement
from olympiad.marshal.messages.model.tickets import StaffTicket
from olympiad.prose import local

_JOINERS = "\u200c\u200d"
"""Persian and the scripts of India spell with these."""


def lines(tickets: Sequence[StaffTicket], timezone: str) -> Iterator[str]:
    for each in tickets:
        about = f"about {each['task']}" if "task" in each else each.get("why", "")
        taken = f"taken by {each['claimed']}" if each["claimed"] and not each["answers"] else ""
        language = f"in {english_name(each['language'])}" if "language" in each else ""
        heading = (each["ticket"], local(each["at"], timezone, "%H:%M"), each["seat"], each["kind"])
        yield from _plain(
            "  ".join(filter(None, (*heading, about, language, taken))).replace("\n", " "), ""
        )
        yield from _plain(each.get("text", ""), "    ")
        for answer in each["answers"]:
            to = ", to all" * answer.get("to_all", False) + ", since corrected" * (
                "replaced" in answer
            )
            yield from _plain(f"{answer['by']}{to}: {answer['text']}", "    > ")


def announcement_lines(found: Sequence[StaffAnnouncement], timezone: str) -> Iterator[str]:
    for each in found:
        when, whom = local(each["at"], timezone, "%H:%M"), each.get("seat", "all")
        gone = f"  withdrawn by {each['withdrawn']['by']}" if "withdrawn" in each else ""
        yield from _plain(f"{each['number']}  {when}  {each['by']}, to {whom}{gone}", "")
        yield from _plain(each["text"], "    ")
        for code, text in each.get("versions", {}).items():
            yield f"  in {english_name(code)}"
            yield from _plain(text, "    ")


def _plain(text: str, indent: str) -> Iterator[str]:
    """Indent a contestant's text and blank its control characters, so that it can neither steer the
    terminal nor pass for another question.
    """
    for line in text.expandtabs(4).splitlines():
        yield indent + "".join(it if it.isprintable() or it in _JOINERS else " " for it in line)
