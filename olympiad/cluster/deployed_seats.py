"""The seats as the cluster has them, and how the stack file and the roster differ. Pure."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from olympiad.config.plan.capacity import Allotment, Demand
from olympiad.config.plan.seat_plan import Plan, PoolPlan, Seat
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.roles import CONTESTANT, JURY, RoleSpec, specs_by_role
from olympiad.marshal.hall.model.hall_spec import HallSpec, Place
from olympiad.prose import in_order, listed


def deployed_plan(
    event: Event,
    deployed: HallSpec,
    names: Mapping[str, str],
    wanted: Plan | None,
    details: Mapping[str, Mapping[str, str]] | None = None,
) -> Plan:
    """The plan as it is deployed.

    `names` and `details` are by home. `wanted` is the stack file's own plan, if that can be made.
    """
    if wanted and not _changed_seats(wanted, deployed):
        return wanted
    role_spec = specs_by_role(event.seats, event.roles)
    roles = {seat.home: seat.role for seat in wanted.seats} if wanted else {}

    def spec_of(place: Place) -> RoleSpec:
        usual = CONTESTANT if place.timed else JURY
        role = place.role or roles.get(place.home, usual)
        return replace(role_spec.get(role, role_spec[usual]), role=role, timed=place.timed)

    ids = sorted(in_order(deployed.places), key=lambda seat: not seat.startswith("seat-"))
    demands = [Demand(i, spec_of(deployed.places[i]), deployed.places[i].pool or None) for i in ids]
    allotment = Allotment(event.pools, demands)

    def seat(demand: Demand) -> Seat:
        place = deployed.places[demand.seat]
        pool = place.pool or allotment.pool_of.get(demand.seat, "")
        return Seat(
            id=demand.seat,
            spec=demand.spec,
            pool=pool,
            gpu=event.pools[pool].gpu if pool in event.pools else None,
            hostname=f"{demand.seat}.{deployed.domain}",
            url=deployed.url(demand.seat),
            home=place.home,
            name=names.get(place.home),
            ip=place.ip,
            details=(details or {}).get(place.home, {}),
            extra_time=deployed.allowances.get(place.home),
            language=deployed.spoken.get(place.home, ""),
        )

    pools = (
        PoolPlan(room, allotment.guaranteed[name], allotment.borrowed[name])
        for name, room in allotment.rooms.items()
    )
    about = event.about.model_copy(update={"domain": deployed.domain, "port": deployed.port})
    plan = Plan(event.model_copy(update={"about": about}), tuple(pools), tuple(map(seat, demands)))
    return replace(plan, languages=wanted.languages) if wanted else plan


def differences(wanted: Plan, deployed: HallSpec, names: Mapping[str, str]) -> Iterator[str]:
    """What `up` has yet to apply, among the things that staff act on during the day."""
    event, seats = wanted.event, {seat.id: seat for seat in wanted.seats}

    def how(seat: str) -> str:
        place, new = deployed.places.get(seat), seats.get(seat)
        if not place or not new:
            return f"{seat} {'would be removed' if place else 'is not deployed'}"
        if place.home == new.home:
            return f"{seat} would get another role or address"
        was, will = (names.get(home, "nobody") for home in (place.home, new.home))
        return f"{seat} would go from {was} to {will}"

    if changed := _changed_seats(wanted, deployed):
        source = "roster" if event.seats.roster else "stack file"
        yield (
            f"The {source} differs from what is deployed: {listed(map(how, changed), most=4)}. "
            "Commands go by what is deployed until `olympiad up` succeeds."
        )
    elif wanted.allowances != deployed.allowances:
        yield "The allowances of extra time are not those deployed. `olympiad up` applies them."
    elif any(not _details_of(seats.get(s)).startswith(it) for s, it in deployed.details.items()):
        yield "The desk has details that are no longer to be shown. `olympiad up` removes them."
    if not changed and wanted.spoken != deployed.spoken:
        yield "People's languages are not those deployed. `olympiad up` applies them."
    if wanted.languages_digest != deployed.languages_digest:
        yield "The files in languages/ are not those deployed. `olympiad up` applies them."
    rounds = [each.for_the_marshal(event.about.timezone) for each in event.rounds]
    if deployed.version == 1:
        rounds = [replace(each, required=()) for each in rounds]
    if tuple(rounds) != deployed.rounds:
        yield "The stack file's rounds are not those deployed. `olympiad up` applies them."


def _details_of(seat: Seat | None) -> str:
    """What the desk shows of a seat's person, before it is cut short."""
    return " · ".join(map(": ".join, seat.details.items())) if seat else ""


def _changed_seats(wanted: Plan, deployed: HallSpec) -> list[str]:
    new = {seat.id: (seat.home, seat.spec.timed, seat.ip, seat.url) for seat in wanted.seats}
    old = {seat: (p.home, p.timed, p.ip, deployed.url(seat)) for seat, p in deployed.places.items()}
    return in_order(seat for seat in new | old if new.get(seat) != old.get(seat))
