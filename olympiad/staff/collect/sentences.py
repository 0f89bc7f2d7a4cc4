"""A journal's entries, in words. Pure."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from olympiad.marshal.journal.model.journal import KINDS, Entry
from olympiad.prose import local
from olympiad.staff.collect.names import legible

_SENTENCES = {name: kind.sentence for name, kind in KINDS.items()}
_REPEATED = {name for name, kind in KINDS.items() if kind.repeats}
_IF_IT_HAS = {
    "corrects": " (a correction)",
    "copy": ", as {copy}",
    "part": ", in the part {part}",
    "data_set": " ({data_set} data)",
    "on_extra": " (extra slice)",
    "language": " [{language}]",
    "versions": "{versions}",
}


@dataclass
class Line:
    """One line of a report: an entry, or several in a row that say the same."""

    at: float
    seat: str
    what: str
    by: str
    reason: str
    times: int
    last: float


def duration(seconds: float) -> str:
    """A length of time as a report always gives it, such as `1:05:30`."""
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def sentence(entry: Entry, timezone: str = "UTC") -> str:
    words = defaultdict(lambda: "?", entry, span=duration(entry.get("seconds", 0)))
    if "since" in entry:
        words["since"] = local(entry["since"], timezone, "%H:%M:%S")
    if entry.get("number") == 0:
        words["number"] = "from the frozen home"
    words["clock"] = "stopped" if entry.get("stop_clock") else "running"
    if "addresses" in entry:
        words["address"] = ", ".join(entry["addresses"])
    if "versions" in entry:
        words["versions"] = "".join(f" [{code}] {it}" for code, it in entry["versions"].items())
    said = _SENTENCES.get(entry["kind"], "{kind}")
    if "is_trial" in entry:
        said = said.replace("hand-in", "trial")
    said += "".join(more for name, more in _IF_IT_HAS.items() if name in entry)
    return said.format_map(words)


def lines(entries: Iterable[Entry], timezone: str) -> list[Line]:
    found: list[Line] = []
    for entry in entries:
        seat, what = entry.get("seat", "all"), legible(sentence(entry, timezone))
        times, at = entry.get("count", 1), entry["at"]
        if entry["kind"] not in _REPEATED:
            by, reason = (legible(entry.get(key) or "") for key in ("by", "reason"))
            found.append(Line(entry.get("start", at), seat, what, by, reason, 1, at))
        elif found and (found[-1].seat, found[-1].what) == (seat, what):
            found[-1].times += times
            found[-1].last = at
        else:
            found.append(Line(entry.get("since", at), seat, what, "", "", times, at))
    return found
