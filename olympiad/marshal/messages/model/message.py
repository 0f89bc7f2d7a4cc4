"""What all messages have in common. Pure.

A message is a journal entry that is also kept as a ConfigMap, so that every gate has it. A message
never changes. Its id is its ConfigMap's name, and says where it comes in a sequence, such as the
third step of one ticket. Of two messages that were each written without knowing of the other, the
API server therefore refuses one.
"""

from typing import Any

from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.typed_entry import TypedEntry


def stored(message: TypedEntry, id: str, now: float) -> Entry:
    return {"id": id, "at": now, **message.stored()}


def only(entry: Entry, *names: str) -> dict[str, Any]:
    return {name: entry[name] for name in names if name in entry}
