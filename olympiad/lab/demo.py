"""The demo: a lab that outlives its command, with a small hall on it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from olympiad.config.stackfile import read_plan
from olympiad.downloads.cache import cache_folder
from olympiad.engine import runs
from olympiad.engine.workspace import Workspace
from olympiad.errors import OlympiadError
from olympiad.lab import supplies
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import WORKERS
from olympiad.prose import in_order

PORT = 8443


def up(seats: int, console: Console) -> None:
    with _the_lab() as lab:
        hardware, event = Hardware.for_seats(seats), LabEvent(lab)
        # Seats of another size might not fit beside the old ones, so they get a new cluster.
        cards = lab.folder / "run/cards"
        if not (lab.ready and cards.exists() and cards.read_text() == str(hardware.cards)):
            gathered = supplies.gather(console)
            console.print(f"Starting Kubernetes with {len(WORKERS)} workers")
            lab.start(gathered, PORT)
            hardware.advertise(lab)
            cards.write_text(str(hardware.cards))
        event.prepare(hardware, seats)
        console.print(f"Running `olympiad up` in {event.folder}")
        workspace = Workspace(event.stack_file, event.pulumi.environment)
        runs.up(workspace, read_plan(event.stack_file), console)
        outputs = event.outputs()
        for url in outputs["seats"].values():
            event.visit(url).close()

    console.print(f"\nThe hall is open at {outputs['login']}\n", style="bold")
    for seat in in_order(outputs["seats"]):
        console.print(
            f"  {outputs['seats'][seat]}   {seat}   password  {outputs['passwords'][seat]}"
        )
    console.print(
        "\nThe GPUs are simulated: the scheduler counts the slices, but a seat has no device."
        "\nYour browser will warn about the certificate. Go on, or trust the demo's authority:"
        f"\n  {event.authority}"
        f"\nTo try `olympiad status`, `check`, `rehearse` and `slips` on it, add -C {event.folder}"
        "\nThe hall runs until `olympiad demo --down`, which also deletes its homes."
    )


def down(console: Console) -> None:
    with _the_lab() as lab:
        existed = lab.folder.exists()
        lab.remove()
    console.print("The demo is gone." if existed else "There is no demo to remove.")
    console.print(f"What it downloads is kept in {cache_folder()}, which is safe to delete.")


@contextmanager
def _the_lab() -> Iterator[Lab]:
    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "demo.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OlympiadError("another `olympiad demo` is at work; wait for it") from None
        yield Lab(cache / "demo")
