"""A journal's entries, in words. Pure."""

from olympiad.contest.clock_face import span
from olympiad.marshal.journal import Entry

_SENTENCES = {
    "check": "Checked by the staff",
    "collected": "Work collected, receipt {receipt:.12}…",
    "down": "Went down: {why}",
    "end": "Round ended by hand",
    "extend": "Extended by {span}",
    "login": "Logged in from {address}",
    "memory": "A process was killed for lack of memory",
    "no snapshot": "Its home could not be snapshotted: {why}",
    "override": "Deployed in mid-round, disturbing {what}",
    "pause": "Paused",
    "proposal": "Extra time proposed: {span}",
    "reissue": "Given a new password",
    "reset": "Homes archived and cleared",
    "restart": "Its server restarted: {why}",
    "restore": "Version {version} of {path} restored",
    "resume": "Resumed",
    "review": "Opened for review, for {span}",
    "seat reset": "Reset by the staff",
    "seat restart": "Restarted by the staff",
    "start": "{round} started, for {span}",
    "tasks": "Tasks released",
    "up": "Came back",
    "worker admitted": "{worker} may take seats again",
    "worker back": "{worker} came back",
    "worker evacuated": "{worker} evacuated",
    "worker lost": "{worker} was lost",
    "wrong desk": "Right password from the wrong desk, {address}",
    "wrong password": "Wrong password from {address}",
}


def sentence(entry: Entry) -> str:
    said = _SENTENCES.get(entry["kind"], "{kind}")
    return said.format(**{**entry, "span": span(entry.get("seconds", 0))})
