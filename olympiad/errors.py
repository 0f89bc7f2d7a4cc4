"""The failures that are explained to the user in words, never with a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class OlympiadError(Exception):
    """An operation failed. The message says why and what to do next."""

    exit_status = 1


class BadInput(OlympiadError):
    """What the user gave cannot be used."""

    exit_status = 2


@contextmanager
def file_errors(what: str) -> Iterator[None]:
    """Report an `OSError` in the block as bad input, like `cannot write x: Permission denied`."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{what}: {error.strerror}") from None


def first_line(error: BaseException) -> str:
    """What a library's error says, in one line. Some say nothing but their class."""
    return (str(error) or type(error).__name__).splitlines()[0]


class Problem(NamedTuple):
    key: str
    message: str

    def __str__(self) -> str:
        return f"{self.key}: {self.message}"


class InvalidEvent(BadInput):
    """Everything that is wrong with a stack's settings."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        lines = "".join(f"\n  {problem}" for problem in self.problems)
        super().__init__(f"the stack's settings cannot work:{lines}")


class InvalidRoster(BadInput):
    def __init__(self, path: Path, problems: Sequence[str], most: int = 20) -> None:
        rest = [f"and {len(problems) - most} more"] if len(problems) > most else []
        super().__init__("\n  ".join([f"{path} cannot be used:", *problems[:most], *rest]))
