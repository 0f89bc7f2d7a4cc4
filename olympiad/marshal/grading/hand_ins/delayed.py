"""The hand-ins that waited for the steward, as the journal has them. No gate need outlive one."""

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.delayed_entries import HandInDeclined, HandInDelayed
from olympiad.marshal.journal.model.journal import Entry


class Delayed:
    def __init__(self, book: Book) -> None:
        self._book, self._length = book, -1
        self._delayed: list[Entry] = []
        self.declined: dict[str, Entry] = {}
        """By the id that the hand-in would have had."""
        self._read()

    def waiting(self) -> list[Entry]:
        """Those that are neither taken nor declined, in the order of pressing."""
        self._read()
        settled = self._book.hand_ins, self.declined
        return [it for it in self._delayed if not any(it["hand_in"] in ids for ids in settled)]

    def decline(self, declined: HandInDeclined, at: float) -> None:
        self._book.journal.add([declined.entry(at)])
        self._read()

    def _read(self) -> None:
        with self._book.lock:
            if len(entries := self._book.journal.entries) != self._length:
                self._length = len(entries)
                delayed = filter(HandInDelayed.matches, entries)
                self._delayed = sorted(delayed, key=lambda entry: entry["at"])
                self.declined = {
                    it["hand_in"]: it for it in filter(HandInDeclined.matches, entries)
                }
