"""How far a collection has come, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TimeRemainingColumn


@contextmanager
def collecting(
    seats: int, console: Console
) -> Iterator[tuple[Callable[[], None], Callable[[int], None]]]:
    """What to call for each seat, and with the bytes that arrive. A log gets a line a seat."""

    class Tally:
        done = size = 0

        def __str__(self) -> str:
            return f"{self.done} of {seats} seats, {decimal(self.size)} fetched"

    def advance() -> None:
        tally.done += 1
        bar.advance(task)
        if not console.is_terminal:
            console.print(str(tally))

    def receive(size: int) -> None:
        tally.size += size

    tally, columns = Tally(), (BarColumn(), "{task.fields[tally]}", TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=seats, tally=tally)
        yield advance, receive
