"""Waiting until the hall is ready, and reporting what holds it back."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from time import monotonic

from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.outdated_pods import replace_outdated_pods
from olympiad.cluster.readiness.diagnosis import WAITING, Holdup
from olympiad.cluster.readiness.survey import OPEN_NETWORK, look
from olympiad.cluster.readiness.traffic import Traffic
from olympiad.config.plan.seat_plan import Plan
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.isolation import open_to_the_network
from olympiad.prose import counted, listed

POLL_SECONDS = 2
PATIENCE_SECONDS = 30
"""A complaint is shown only after it has lasted this long, since most mend themselves sooner."""
OPEN_SECONDS = 15
"""A seat or a worker that is open for so long fails the deployment: waiting will not mend it."""


async def wait_for_hall(
    access: Access, plan: Plan, progress: Callable[[str], None], trouble: Callable[[str], None]
) -> None:
    seats = [seat.id for seat in plan.seats]
    deadline = monotonic() + plan.event.seats.ready_timeout.total_seconds()
    lookout, traffic = Lookout(), Traffic(access)
    said, none_open_at = None, monotonic()
    leftovers: set[str] = set()
    while True:
        try:
            hall = await look(access)
            await replace_outdated_pods(access, hall)
            received = await traffic.news(hall.pulling())
        except ClusterAway as error:
            holdups = {"the API server": Holdup("away", str(error))}
            summary = "waiting for the API server"
        else:
            late = hall.seats(seats)
            holdups = {seat: why for seat, why in late.items() if why != WAITING}
            holdups = dict(hall.networks(plan)) | holdups | dict(hall.helpers(plan))
            summary = summarise(len(seats), late, holdups) + (received and f"; {received}")
            leftovers = {server["metadata"]["name"] for server in hall.servers} - set(seats)
        if summary != said:
            progress(said := summary)
        if not holdups:
            return
        if not (open_ := sorted(who for who, why in holdups.items() if why == OPEN_NETWORK)):
            none_open_at = monotonic()
        elif monotonic() > min(deadline, none_open_at + OPEN_SECONDS):
            raise OlympiadError(
                f"{open_to_the_network(open_)}.\n  Nothing was undone, but no round will start. "
                "Mend the cause and deploy again."
            )
        if monotonic() > deadline:
            raise OlympiadError(_gave_up(summary, holdups, leftovers))
        for line in describe(lookout.newly_stuck(holdups, monotonic())):
            trouble(line)
        await asyncio.sleep(POLL_SECONDS)


class Lookout:
    """This reports each of Kubernetes' complaints once, after it has lasted for a while."""

    def __init__(self) -> None:
        self._since: dict[tuple[str, str], float] = {}
        self._told: set[tuple[str, str]] = set()

    def newly_stuck(self, holdups: Mapping[str, Holdup], now: float) -> dict[str, Holdup]:
        complaints = [(who, holdup.state) for who, holdup in holdups.items() if holdup.cause]
        self._since = {complaint: self._since.get(complaint, now) for complaint in complaints}
        lasting = {key for key, since in self._since.items() if now - since >= PATIENCE_SECONDS}
        news = lasting - self._told
        self._told |= news
        return {who: holdup for who, holdup in holdups.items() if (who, holdup.state) in news}


def summarise(seats: int, late: Mapping[str, Holdup], holdups: Mapping[str, Holdup]) -> str:
    states = Counter(holdup.state for holdup in late.values())
    parts = [f"{seats - len(late)} of {counted(seats, 'seat')} ready"]
    parts += [f"{count} {state}" for state, count in states.most_common()]
    if holdups and not holdups.keys() & late.keys():
        parts.append(f"waiting for {listed(holdups, most=3)}")
    return "; ".join(parts)


def describe(holdups: Mapping[str, Holdup]) -> Iterator[str]:
    """One line for each state, with one example of its cause."""
    groups = defaultdict(list)
    for who, holdup in holdups.items():
        groups[holdup.state].append(who)
    for state, names in groups.items():
        cause = holdups[names[0]].cause
        example = f" ({names[0]})" if len(names) > 1 else ""
        yield f"{listed(names)}: {state}" + (f"{example}: {cause}" if cause else "")


def _gave_up(summary: str, holdups: Mapping[str, Holdup], leftovers: set[str]) -> str:
    lines = [f"seats.readyTimeout has passed with {summary}", *describe(holdups)]
    if leftovers:
        lines.append(
            f"{listed(sorted(leftovers))} will be removed only once the rest are ready. "
            "If they are in the way, add --no-wait."
        )
    lines.append("Nothing was undone. Mend the cause and deploy again.")
    return "\n  ".join(lines)
