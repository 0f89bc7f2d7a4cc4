"""How far a collection has come, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TimeRemainingColumn


@contextmanager
def collecting(console: Console) -> Iterator[tuple[Callable[[int], None], Callable[[int], None]]]:
    """Show a collection's progress. In a log, there is one line for each seat.

    Call the first function, with the number of seats in all, whenever a seat is done. Call the
    second with the number of bytes that have arrived.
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
