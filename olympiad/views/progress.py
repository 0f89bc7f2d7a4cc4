"""How far a collection has come, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TimeRemainingColumn


@contextmanager
def collecting(console: Console) -> Iterator[tuple[Callable[[int], None], Callable[[int], None]]]:
    """Two things to call: with the number of seats as each is done, and with the bytes that arrive.

    A log gets a line for each seat.
    """

    class Tally:
        done = seats = size = 0

        def __str__(self) -> str:
            return f"{self.done} of {self.seats or 'the'} seats, {decimal(self.size)} fetched"

    def advance(seats: int) -> None:
        tally.done, tally.seats = tally.done + 1, seats
        bar.update(task, completed=tally.done, total=seats)
        if not console.is_terminal:
            console.print(str(tally))

    def receive(size: int) -> None:
        tally.size += size

    tally, columns = Tally(), (BarColumn(), "{task.fields[tally]}", TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None, tally=tally)
        yield advance, receive
