"""A plan, for people and for programs."""

import json

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.config.plan import Plan
from olympiad.config.quantities import format_cpu, format_size
from olympiad.prose import counted


def as_json(plan: Plan) -> str:
    pools = [
        {
            "name": pool.room.name,
            "hosts": pool.room.pool.hosts,
            "seatsPerWorker": pool.room.per_worker,
            "limitedBy": pool.room.limited_by,
            "seats": pool.seats,
            "spare": pool.spare,
        }
        for pool in plan.pools
    ]
    seats = [
        {"id": seat.id, "role": seat.role, "pool": seat.pool, "url": seat.url}
        for seat in plan.seats
    ]
    totals = {"capacity": plan.capacity, "spare": plan.spare, "warnings": plan.warnings}
    return json.dumps({"seats": seats, "pools": pools, **totals}, indent=2)


def show(plan: Plan, console: Console) -> None:
    event, each = plan.event, plan.event.seats
    console.print(event.about.name, style="bold")
    console.print(f"{counted(len(plan.seats), 'seat')}, {plan.spare} spare\n")
    console.print(_pools(plan), soft_wrap=False)

    ends = dict.fromkeys([plan.seats[0].url, plan.seats[-1].url])
    reachable = [
        f"{allowed.name} ({allowed.cidr}, {allowed.protocol} {' '.join(map(str, allowed.ports))})"
        for allowed in event.network.allow
    ]
    quota = (
        format_size(each.disk)
        if event.storage.nfs and not event.storage.nfs.existing
        else "no quota"
    )
    facts = {
        "Addresses": " to ".join(ends),
        "CPU": f"{format_cpu(each.cpu)} a seat, {counted(each.threads, 'thread')}",
        "Memory": f"{format_size(each.memory)} a seat, of which up to "
        f"{format_size(each.shm_size)} in /dev/shm and {format_size(each.scratch_size)} in /tmp",
        "Home": quota,
        "Image": each.image,
        "Reaches": ", ".join(reachable) or "nothing",
    }
    console.print()
    for label, fact in facts.items():
        console.print(Text.assemble((f"{label:11}", "bold"), fact))
    for warning in plan.warnings:
        console.print(Text.assemble(("\nWarning: ", "bold yellow"), warning))


def _pools(plan: Plan) -> Table:
    table = Table("Pool", "GPU of a seat", box=None, pad_edge=False)
    for heading in ("Workers", "Seats each", "Limited by", "Seats", "Spare"):
        table.add_column(heading, justify="right")
    for pool in plan.pools:
        room = pool.room
        cells = (room.name, room.pool.gpu or "none", len(room.pool.hosts), room.per_worker)
        table.add_row(*map(str, (*cells, room.limited_by, pool.seats, pool.spare)))
    return table
