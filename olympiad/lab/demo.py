"""The demo: a lab that outlives its command, with a small hall on it."""

import asyncio
import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console

from olympiad.cluster.kube import Access
from olympiad.cluster.marshal import clock_of
from olympiad.cluster.orders import give_order
from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.downloads.cache import cache_folder
from olympiad.deploy.engine import runs
from olympiad.deploy.engine.workspace import Workspace
from olympiad.errors import OlympiadError
from olympiad.lab import supplies
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import WORKERS
from olympiad.marshal.clock.model.orders import Resume, Start
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.names import OVERRIDE
from olympiad.prose import in_order
from olympiad.staff.push.new_task import new_task
from olympiad.staff.push.send import Materials

PORT = 8443
ROUND = {"name": "practice", "duration": "24h", "practice": True}


def up(seats: int, console: Console) -> None:
    with _the_lab() as lab:
        hardware, event = Hardware.for_seats(seats, extra=True), LabEvent(lab)
        # Seats of another size might not fit beside the old ones, so they get a new cluster.
        cards = lab.folder / "run/cards"
        if not (lab.ready and cards.exists() and cards.read_text() == str(hardware)):
            gathered = supplies.gather(console)
            console.print(f"Starting Kubernetes with {len(WORKERS)} workers")
            lab.start(gathered, PORT, cards=hardware.cards)
            cards.write_text(str(hardware))
        event.prepare(hardware, seats)
        event.set(rounds=[ROUND])
        console.print(f"Running `olympiad up` in {event.folder}")
        settings = event.pulumi.environment | {OVERRIDE: "the demo was run again"}
        runs.up(Workspace(event.stack_file, settings), plan := read_plan(event.stack_file), console)
        is_open = _open_the_round(Materials(plan.event, event.stack_file), lab, console)
        outputs = event.outputs()
        for url in outputs["seats"].values():
            event.visit(url).close()

    console.print(f"\nThe hall is open at {outputs['login']}\n", style="bold")
    for seat in in_order(outputs["seats"]):
        console.print(
            f"  {outputs['seats'][seat]}   {seat}   password  {outputs['passwords'][seat]}"
        )
    password = Workspace(event.stack_file, settings).keyring().logins.desk_password("chief")
    console.print(f"\n  The staff's desk: {outputs['desk']}   chief   {password}")
    console.print(f"  The wall's clock: {outputs['wall']}")
    console.print(
        f"\nA practice round of a day is running, with the task in {event.folder}/tasks."
        if is_open
        else "\nIts round is over. For a new one, run `olympiad demo --down` and begin again."
    )
    console.print(
        "\nThe GPUs are simulated: each seat has a slice of a mock card, which cannot compute."
        "\nYour browser will warn about the certificate. Go on, or trust the demo's authority:"
        f"\n  {event.authority}"
        "\nTo try `olympiad status`, `check`, `push`, `rehearse` and `slips` on it, add"
        f" -C {event.folder}"
        "\nHand in from a seat's panel. Then `olympiad round end`, `grade` and `results DIR` rank."
        "\nThe hall runs until `olympiad demo --down`, which also deletes its homes."
    )


def _open_the_round(materials: Materials, lab: Lab, console: Console) -> bool:
    """Push a task and start its round, unless that was done before. Return whether the round is
    running.
    """
    access = Access.from_file(lab.kubeconfig)
    state, now = asyncio.run(clock_of(access))
    if state.clock(now).blackout:
        console.print("The hall was down, and came back paused. Running `olympiad round resume`")
        state, now = asyncio.run(give_order(access, Resume(reason="the demo was run again")))
    if state.clock(now).started_rounds:
        return state.clock(now).is_running(now)
    if not (materials.folder / "tasks").exists():
        new_task(materials.event, materials.folder, f"{ROUND['name']}/spirals")
    materials.push(access, "", console, lambda _: nullcontext(lambda _: None))
    asyncio.run(give_order(access, Start(round=str(ROUND["name"]))))
    time.sleep(LEAD_SECONDS)
    return True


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
