"""The journal of what happened: one JSON object a line, each with the SHA-256 of the one before."""

from collections.abc import Iterable
from io import BytesIO

from olympiad.marshal.clock.model import orders
from olympiad.marshal.grading.model import (
    delayed_entries,
    grading_entries,
    jury_entries,
    round_record,
)
from olympiad.marshal.journal.model import chain, entries
from olympiad.marshal.journal.model.chain import Chain, Harm
from olympiad.marshal.journal.model.chain import Entry as Entry
from olympiad.marshal.marking.model import entries as marking_entries
from olympiad.marshal.results.model import entries as results_entries

VERSION = 1
KINDS = (
    entries.KINDS
    | delayed_entries.KINDS
    | grading_entries.KINDS
    | jury_entries.KINDS
    | marking_entries.KINDS
    | results_entries.KINDS
    | round_record.KINDS
    | orders.ORDER_KINDS
)
"""The class of each kind of entry, by its name in the journal."""


class Broken(Exception):
    """The chain does not hold."""


def read(data: bytes) -> list[Entry]:
    """The entries of a chain that holds. Lines that a failed write left are passed over."""
    found = examine(whole_lines(data))
    if flaw := next((each for each in found.flaws if each.harm is not Harm.TORN), None):
        raise Broken(str(flaw))
    return found.entries


def examine(data: bytes | Iterable[bytes]) -> Chain:
    """Every entry that can be read, and every flaw, from a journal's bytes or its open file."""
    found = chain.follow(BytesIO(data) if isinstance(data, bytes) else data)
    version = found.entries[0].get("version", VERSION) if found.entries else VERSION
    if version != VERSION and not any(flaw.harm is Harm.FORGED for flaw in found.flaws):
        raise Broken("it is from a later release")
    return found


def whole_lines(data: bytes) -> bytes:
    """The data, less a last line that is being written, or that a crash cut off."""
    return data[: data.rfind(b"\n") + 1]
