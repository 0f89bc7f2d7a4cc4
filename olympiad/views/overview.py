"""A plan, for people and for programs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.config.plan import language_summary
from olympiad.config.plan.arrangements import dns_records, flows
from olympiad.config.plan.cautions import suggestions_for, warnings_about
from olympiad.config.plan.extra_places import ExtraPlaces
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.config.plan.share_size import ShareSize
from olympiad.config.stack.sections.backup import DefaultBackup
from olympiad.config.stack.sections.roles import RoleSpec
from olympiad.config.stack.values.extra_time import format_extra_time
from olympiad.config.stack.values.quantities import format_cpu, format_size
from olympiad.prose import counted, listed
from olympiad.views import picture


def as_json(plan: Plan) -> dict[str, Any]:
    pools = [
        {
            "name": pool.room.name,
            "hosts": pool.room.pool.hosts,
            "seatsPerWorker": pool.room.per_worker,
            "limitedBy": pool.room.limited_by,
            "seats": pool.seats,
            "borrowed": pool.borrowed,
            "spare": pool.spare,
            "extra": pool.extra.count if pool.extra else 0,
            "extraPlace": pool.extra and _extra_place(pool.extra),
        }
        for pool in plan.pools
    ]
    seats = [
        {"id": seat.id, "role": seat.role, "pool": seat.pool, "url": seat.url}
        | {"guaranteed": seat.spec.guaranteed, "home": seat.home}
        | ({"name": seat.name} if seat.name else {})
        | ({"details": seat.details} if seat.details else {})
        | ({"extraTime": format_extra_time(seat.extra_time)} if seat.extra_time else {})
        | ({"language": seat.language} if seat.language else {})
        for seat in plan.seats
    ]
    return {
        "seats": seats,
        "login": plan.event.about.url(plan.event.login),
        "unseated": [asdict(person) for person in plan.unseated],
        "changes": [asdict(change) for change in plan.changes],
        "columns": plan.columns,
        "unreadColumns": _unread(plan),
        "tasks": [{"round": t.round, "name": t.name, "graded": bool(t.rules)} for t in plan.tasks],
        **language_summary.as_json(plan),
        "pools": pools,
        "capacity": plan.capacity,
        "spare": plan.spare,
        "extra": sum(places.count for places in plan.extra.values()),
        "assistant": _assistant(plan),
        "shareSize": asdict(ShareSize.of(plan)),
        "dns": [record._asdict() for record in dns_records(plan)],
        "ports": [flow._asdict() for flow in flows(plan)],
        "warnings": warnings_about(plan),
        "suggestions": suggestions_for(plan),
    }


def _assistant(plan: Plan) -> dict[str, Any] | None:
    if not (assistant := plan.event.assistant):
        return None
    shares = {role: plan.event.assistant_limits(role) for role in plan.roles}
    return {
        "model": assistant.model,
        "url": assistant.url,
        "extra": sum(each.count for each in plan.servers if each.is_extra),
        "spare": sum(pool.serving for pool in plan.pools),
        "limits": {role: asdict(limits) for role, limits in shares.items() if limits},
    }


def _about_the_assistant(plan: Plan) -> Iterator[str]:
    if not (assistant := plan.event.assistant):
        return
    where = f"at {assistant.url}" if assistant.url else f"on {listed(map(str, plan.servers))}"
    yield f"{assistant.model} {where}".strip()
    for role in plan.roles:
        if it := plan.event.assistant_limits(role):
            yield (
                f"{role}: {counted(it.messages, 'message')} in {timedelta(seconds=it.seconds)}, "
                f"{it.prompt:,} characters in, {it.reply:,} tokens out, "
                + ("by chat or from code" if it.api else "by chat only")
            )


def _extra_place(each: ExtraPlaces) -> dict[str, Any]:
    sizes = {"cpu": format_cpu(each.cpu), "memory": format_size(each.memory)}
    return {"mig": each.gpu.mig, **sizes, "stretch": each.stretch}


def show(plan: Plan, console: Console) -> None:
    console.print(plan.event.about.name, style="bold")
    console.print(plan.headline)
    if named := [seat for seat in plan.seats if seat.name]:
        # As lines: a table of thousands takes seconds to lay out.
        width = max(map(len, plan.roles))
        console.out("".join(f"\n{s.id:9} {s.role:{width}}  {_who(s)}" for s in named))
    for part in (_pools(plan), picture.as_text(plan), _roles(plan), _facts(plan), _venue(plan)):
        console.print()
        console.print(part, soft_wrap=False)
    if plan.unseated:
        console.print(f"\nNo seat for {len(plan.unseated)}:", style="bold")
        console.out("\n".join(f"  {person.name}: {person.why}" for person in plan.unseated))
    if plan.columns:
        read = (f"{heading} ({', '.join(uses)})" for heading, uses in plan.columns.items() if uses)
        console.print("\nColumns of the roster:", style="bold")
        console.out(f"  read    {', '.join(read)}")
    if unread := _unread(plan):
        console.out(f"  unread  {', '.join(unread)}")
        console.out("  These stay on this machine. To show one, see seats.rosterColumns.details.")
    if languages := language_summary.lines(plan):
        console.print("\nLanguages:", style="bold")
        console.out("\n".join(languages))
    if plan.changes:
        console.print("\nChanges to the seating:", style="bold")
        console.out("\n".join(f"  {change.kind:8} {change}" for change in plan.changes))
    for suggestion in suggestions_for(plan):
        console.print(Text.assemble(("\nSuggestion: ", "bold"), suggestion))
    for warning in warnings_about(plan):
        console.print(Text.assemble(("\nWarning: ", "bold yellow"), warning))


def _unread(plan: Plan) -> list[str]:
    return [heading for heading, uses in plan.columns.items() if not uses]


def _who(seat: Seat) -> str:
    extra = [f"{format_extra_time(seat.extra_time)} more time"] if seat.extra_time else []
    return " · ".join(
        [seat.name or "", *seat.details.values(), *filter(None, [seat.language]), *extra]
    )


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, show_header=any(headings))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _pools(plan: Plan) -> Table:
    table = _table("Pool", "GPU of a seat", "Workers", "Seats each", "Limited by", "Seats", "Spare")
    for pool in plan.pools:
        room = pool.room
        cells = (room.name, room.pool.gpu or "none", len(room.pool.hosts), room.per_worker)
        table.add_row(*map(str, (*cells, room.limited_by, pool.seats, pool.spare)))
    return table


def _roles(plan: Plan) -> Table:
    nfs, counts = plan.event.storage.nfs, Counter(seat.role for seat in plan.seats)
    table = _table("Role", "Seats", "Guaranteed", "CPU", "Memory", "Home", "Reaches")
    for role, spec in plan.roles.items():
        each = spec.each
        home = format_size(each.disk) if nfs and not nfs.existing else "no quota"
        sizes = (format_cpu(each.cpu), format_size(each.memory), home)
        guaranteed = "yes" if spec.guaranteed else "no"
        table.add_row(role, str(counts[role]), guaranteed, *sizes, _reach(plan, spec))
    return table


def _reach(plan: Plan, spec: RoleSpec) -> str:
    names = [allowed.name for allowed in (*plan.event.network.allow, *spec.allow)]
    return ", ".join(names + ["the internet"] * spec.internet) or "nothing"


def _facts(plan: Plan) -> Table:
    event, table = plan.event, _table("", "")
    table.add_row("Login", event.about.url(event.login))
    table.add_row("Desk", event.about.url(event.desk))
    table.add_row("Wall", event.about.url(event.wall))
    if event.monitored:
        table.add_row("Grafana", event.about.url(event.grafana))
    for pool, places in plan.extra.items():
        table.add_row("Extra slices", f"in pool {pool}: {places}")
    for number, line in enumerate(_about_the_assistant(plan)):
        table.add_row("" if number else "Assistant", Text(line))
    table.add_row("Image", event.seats.image)
    table.add_row("Homes", f"{format_size(plan.disk)} in all")
    table.add_row("Share", f"up to {ShareSize.of(plan)}")
    if isinstance(copy := event.second_copy, DefaultBackup):
        table.add_row("Second copy", f"on {copy.host}, as much as fits into a quarter of its disk")
    elif copy:
        table.add_row("Second copy", f"{copy.host}:{copy.path}")
    for each in event.rounds:
        when = (
            f"from {each.start:%Y-%m-%d %H:%M} {event.about.timezone}" if each.start else "by hand"
        )
        fresh, carried = ", after a reset of homes and passwords", ", in the last round's homes"
        reset = (carried if each.reset is False else fresh) * (each is not event.rounds[0])
        alone = ", with no assistant" * bool(event.assistant and not each.assistant)
        table.add_row("Round", f"{each.name}: {each.duration}, {when}{reset}{alone}")
        if tasks := [task.name for task in plan.tasks if task.round == each.name]:
            table.add_row("", Text(f"tasks: {', '.join(tasks)}"))
    for line in plan.rulebook.medals_in_prospect(s.home for s in plan.seats if s.spec.timed):
        table.add_row("Medals", Text(line))
    if event.seats.draw:
        apart = f", parted by {event.seats.apart}" * bool(event.seats.apart)
        table.add_row("Draw", event.seats.draw + apart)
    if event.network.login_from:
        table.add_row("Logins from", ", ".join(map(str, event.network.login_from)))
    for record in dns_records(plan):
        table.add_row("DNS", f"{record.name} must lead to {record.target}")
    return table


def _venue(plan: Plan) -> Table:
    table = _table("Let through from", "to", "on")
    for flow in flows(plan):
        table.add_row(*flow)
    return table
