"""Warnings about a plan that is valid, but may not be what the organiser wants."""

import time
from collections.abc import Iterator
from math import inf

from olympiad.config.plan.extra_places import extra_places, profile_to_suggest, too_little_left
from olympiad.config.plan.seat_plan import Plan, PoolPlan
from olympiad.config.stack.certificate import certificate_cautions
from olympiad.config.stack.sections.backup import backup_cautions
from olympiad.config.stack.sections.roles import CONTESTANT
from olympiad.config.stack.values.addresses import address_of
from olympiad.marshal.hall.model.hall_spec import speed
from olympiad.prose import counted, listed


def warnings_about(plan: Plan) -> list[str]:
    event = plan.event
    return [
        *plan.remarks,
        *(warning for pool in plan.pools for warning in _of_pool(plan, pool)),
        *_of_roles(plan),
        *_of_rounds(plan),
        *_of_event(plan),
        *certificate_cautions(event),
        *backup_cautions(event.backup, event.second_copy, event.pools, event.storage),
    ]


def suggestions_for(plan: Plan) -> list[str]:
    """What the hardware could do besides, for each pool whose cards have room that is unused."""
    found = []
    for room in (pool.room for pool in plan.pools):
        if profile := profile_to_suggest(room):
            places = extra_places(room, profile)
            found.append(
                f"The cards of pool {room.name} have room left, for live scores and stranded "
                f"seats. Add `extra: {profile}` to pools.{room.name}.gpu"
                + (
                    f" to get {places}."
                    if places
                    else f", once seats are smaller: {too_little_left(room)}."
                )
            )
    return found


def _of_pool(plan: Plan, pool: PoolPlan) -> Iterator[str]:
    room = pool.room
    if pool.stranded:
        yield (
            f"Losing one worker of pool {room.name} would strand "
            f"{counted(pool.stranded, 'seat')}: a worker holds {room.per_worker} and the pool "
            f"has {pool.spare} spare. {_remedy(pool)}"
        )
    if pool.seats and (idle := room.allowed_by.get("slices", room.per_worker) - room.per_worker):
        yield (
            f"Each worker of pool {room.name} runs out of {room.limited_by} with "
            f"{counted(idle, 'slice')} unused."
        )
    if pool.borrowed > pool.spare:
        yield (
            f"Seats that are not guaranteed want {counted(pool.borrowed, 'place')} in pool "
            f"{room.name}, which has {pool.spare} spare. Those that find none will wait."
        )
    sizes = {
        (seat.spec.each.cpu, seat.spec.each.memory)
        for seat in plan.seats
        if seat.pool == room.name and seat.spec.guaranteed
    }
    if len(sizes) > 1:
        yield (
            f"Guaranteed seats of several sizes share pool {room.name}, so the small ones may "
            "leave no worker with room for a large one. Give each size a pool of its own."
        )


def _remedy(pool: PoolPlan) -> str:
    extra = pool.extra
    if not extra or not (places := min(pool.stranded, extra.count - extra.per_worker)):
        return "Add a worker."
    who = "them" if places == pool.stranded else f"{places} of them"
    return (
        f"Add a worker, or be ready to put {who} on extra slices, at {speed(extra.stretch)}, with "
        "`olympiad seat shelter`."
    )


def _of_roles(plan: Plan) -> Iterator[str]:
    if len(kinds := plan.contestants_gpus) > 1:
        yield f"Seats are not equal: they get {listed(kinds)}. Set seats.pool to one kind."
    online = [role for role, spec in plan.roles.items() if spec.internet]
    if CONTESTANT in online:
        yield "Contestants can reach the internet, and through it each other."
    if online and (named := [host for host in plan.event.hosts if not address_of(host)]):
        yield (
            f"If {listed(named, most=3)} have public addresses, seats of the role {listed(online)} "
            "can reach them. List them by address."
        )


def _of_rounds(plan: Plan) -> Iterator[str]:
    rounds, timezone = plan.event.rounds, plan.event.about.timezone
    for each in rounds:
        if (each.starts_at(timezone) or inf) < time.time():
            yield (
                f"The start of {each.name}, {each.start:%Y-%m-%d %H:%M}, has passed. Unless the "
                "hall was up and knew of it by then, it does not start by itself: correct the "
                f"time, or run `olympiad round start {each.name}`."
            )


def _of_event(plan: Plan) -> Iterator[str]:
    event, workers = plan.event, plan.workers
    if len(workers) > 1:
        if event.storage.host_path and not event.storage.host_path.shared:
            yield (
                "storage.hostPath is a folder of one machine, and seats on other workers will not "
                "start. If all workers mount one filesystem there, set storage.hostPath.shared."
            )
        if both := [host for host in event.cluster.servers if host in workers]:
            yield f"Seats on {listed(both)} share their machine with the control plane."
    name = event.seats.image.rpartition("/")[2]
    if ":" not in name or name.endswith((":latest", "-latest")):
        yield "seats.image has no fixed tag, so workers may pull different builds of it."
