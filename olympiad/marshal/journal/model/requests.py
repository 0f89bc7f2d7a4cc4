"""The requests about the journal."""

from olympiad.marshal.api.model.request import Download


class ReadJournal(Download):
    """The journal's own bytes, once all that was submitted is in it."""
