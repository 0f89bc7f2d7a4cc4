"""The errors by which the marshal says no."""

from typing import Any


class Refused(Exception):
    """A request makes no sense at this time, and nothing was changed. The argument says why."""


class Declined(Refused):
    """A refusal that the pages can show in the reader's language.

    `word` names its text in web/languages, whose blanks `facts` fill. `why` is the reason as the
    command line gives it.
    """

    def __init__(self, word: str, why: str, /, **facts: Any) -> None:
        super().__init__(word, why)
        self.word, self.facts = word, facts

    def __str__(self) -> str:
        return str(self.args[1])


class Outdated(Declined):
    """The sender acted on a view of the hall that no longer holds. `facts` say what does."""
