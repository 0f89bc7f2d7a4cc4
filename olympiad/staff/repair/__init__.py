"""Getting a seat going again, without touching its work or any other seat."""

import asyncio
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files

from lightkube.resources.core_v1 import Pod

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, Object
from olympiad.cluster.readiness.diagnosis import WAITING
from olympiad.cluster.readiness.survey import look
from olympiad.cluster.readiness.wait import describe
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import OlympiadError
from olympiad.marshal.journal.model.entries import SeatReset, SeatRestart
from olympiad.names import NAMESPACE
from olympiad.staff.repair.address import until_it_answers

PATIENCE_SECONDS = 300


async def restart(
    access: Access, seat: Seat, reason: str, kind: type[SeatRestart | SeatReset] = SeatRestart
) -> None:
    """Replace a seat's pod, which ends its kernels and empties its /tmp. Return when the new pod
    answers at the seat's address.
    """
    old = await _pod(access, seat)
    await marshal.record_action(access, kind(seat=seat.id, home=seat.home, reason=reason))
    async with access.client() as client:
        await client.delete(Pod, old["metadata"]["name"], namespace=NAMESPACE)
    await until_ready(access, [seat])
    await until_it_answers(access, seat)


async def until_ready(access: Access, seats: Sequence[Seat]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while holdups := (await look(access)).seats([seat.id for seat in seats]):
        if set(holdups.values()) == {WAITING} or time.monotonic() > deadline:
            raise OlympiadError("; ".join(describe(holdups)))
        await asyncio.sleep(1)


async def reset(access: Access, seat: Seat, reason: str) -> list[str]:
    """Restart a seat, with the settings and packages in its home renamed.

    Returns their new names.
    """
    pod = await _pod(access, seat)
    if pod["status"].get("phase") != "Running":
        raise OlympiadError(f"{seat.id} is not running; see `olympiad status`")
    suffix = f"before-reset-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    command = ["sh", "-c", (files(__package__) / "reset.sh").read_text(), "reset.sh", suffix]
    async with access.client() as client:
        done = await client.exec(
            pod["metadata"]["name"],
            namespace=NAMESPACE,
            command=command,
            stdout=True,
            stderr=True,
            timeout=60,
        )
    if done.exit_code:
        raise OlympiadError(f"{seat.id} could not be reset: {done.stderr!s}")
    await restart(access, seat, reason, SeatReset)
    return str(done.stdout or "").split()


async def _pod(access: Access, seat: Seat) -> Object:
    if not (pod := (await look(access)).seat_pods.get(seat.id)):
        raise OlympiadError(f"{seat.id} has no pod; run `olympiad up`")
    return pod
