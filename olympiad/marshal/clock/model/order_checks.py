"""What a new order means for the hall as it is, and which seats it must wait for."""

from collections.abc import Mapping
from dataclasses import replace

from olympiad.marshal.clock.model.clock import Order, start_order
from olympiad.marshal.clock.model.order_list import summary_of
from olympiad.marshal.clock.model.orders import Prepare, Review, Start, read_order
from olympiad.marshal.clock.model.seat_orders import Move, Readmission, Reissue
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall.model import seat_pods
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.isolation import refusal
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.state import State


def completed(given: Order, state: State, now: float) -> Order:
    """Fill in all that the clock needs of an order, such as the seat's home or the round's length.

    The stored order then keeps its meaning, whatever is deployed later.
    """
    if seat := given.get("seat"):
        return _about_a_seat(given, seat, state)
    if Review.matches(given) and not given.get("round") and state.planned.started_rounds:
        return {**given, "round": state.planned.started_rounds[-1].name}
    if Prepare.matches(given):
        return {**given, "round": listed_round(given.get("round"), state).name}
    if not Start.matches(given):
        return given
    round = _round_meant(given, state, now)
    if state.planned.needs_reset(round):
        why = f"{round.name} begins with empty homes; run `olympiad round prepare` first"
        raise Declined("not prepared", why, round=round.name)
    held = state.recorded.scheduled or state.planned.scheduled
    keeps_hold = bool(held and held.name != round.name)
    order = start_order(round, now, allowances=state.spec.allowances)
    return {**given, **order, "keeps_hold": keeps_hold}


def _about_a_seat(given: Order, seat: str, state: State) -> Order:
    if not (place := state.spec.places.get(seat)):
        raise Declined("no such seat", f"{seat} is not in the hall; run `olympiad up`")
    if (order := read_order(given)).for_contestants and not place.timed:
        raise Declined("not timed", f"rounds do not apply to {seat}")
    if isinstance(order, Move) and order.ip is None and (ip := state.planned.ip_of(place)):
        why = f"{seat} is bound to {ip}, so give the new location's address, or `any`"
        raise Declined("bad address", why)
    lapses = {"until_reset": True} if isinstance(order, Reissue) and place.timed else {}
    return {**given, "home": place.home, **lapses}


def listed_round(name: str | None, state: State) -> Round:
    """The stack file's round of that name or, with no name, the next."""
    clock = state.planned
    if found := next((r for r in clock.rounds if r.name == name), None) if name else clock.next:
        return found
    lack = f"no round called {name}" if name else "no round left to run"
    left = ", ".join(each.name for each in clock.unstarted) or "none"
    instead = "before a round that is not in the stack file, run `olympiad round reset`"
    raise Declined("no such round", f"the hall has {lack} (still to come: {left}); {instead}")


def awaits_its_reset(id: str, state: State) -> bool:
    """Whether the round that this `prepare` order named is still to start, and needs a reset."""
    name, clock = summary_of(id, state.orders).get("round"), state.planned
    return bool(clock.next and clock.prepared == name and clock.needs_reset(clock.next))


def round_to_start(given: Order, state: State, now: float) -> Round:
    """The round that a start order means. It is refused if anything but a reset stands in its way.

    This is asked before the reset, so that no home is cleared for a start that would be refused.
    """
    round, trouble = _round_meant(given, state, now), state.schedule.not_closed
    if trouble and state.planned.needs_reset(round) and not StartByHand.read(given).even_if_open:
        raise Declined("not closed", refusal(trouble))
    return round


def _round_meant(given: Order, state: State, now: float) -> Round:
    clock, name, seconds = state.planned, given.get("round"), given.get("seconds")
    listed = next((r for r in clock.rounds if r.name == name), None) if name else clock.next
    if listed:
        round = replace(listed, seconds=seconds or listed.seconds)
    elif seconds:
        round = Round(name or f"round-{len(clock.started_rounds) + 1}", seconds)
    else:
        lack = f"no round called {name}" if name else "no round left to run"
        why = f"the hall has {lack}; for a new one, say how long it lasts with --for"
        raise Declined("no such round", why)
    state.obey(start_order(round, now), now)
    return replace(round, reset=False) if StartByHand.read(given).carry_over else round


def awaited(given: Order, state: State, pods: Mapping[str, Object], now: float) -> list[str]:
    """The seats whose clocks this order would start, but whose pods are not ready yet."""
    after = state.obey(completed(given, state, now), now)
    opened = deadlines_lifted(state, after, now)
    if seat := given.get("seat"):
        is_running = after.planned.phase(now, state.spec.places[seat].home) is Phase.RUNNING
        readmitted = [seat] * (is_running and isinstance(read_order(given), Readmission))
        return seat_pods.not_back(state, pods, readmitted or opened, now)
    return [seat for seat in seat_pods.on_their_way(state, pods, now) if seat in opened]


def deadlines_lifted(before: State, after: State, now: float) -> dict[str, float]:
    """The seats that had no time before an order and have some after it.

    Each comes with the deadline that had closed it, or with 0 if it had none.
    """
    old, new = before.planned.current, after.planned.current
    homes = {seat: place.home for seat, place in before.spec.timed.items()}
    closed = {seat: old.deadline(home) if old else 0 for seat, home in homes.items()}
    return {s: at for s, at in closed.items() if new and at <= now < new.deadline(homes[s])}
