"""The clock as the desk shows it, with what decides which orders the desk offers."""

from math import inf

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.web.wall.wall import clock_face


def desk_clock(state: State, now: float) -> JsonObject:
    clock, by_now = state.clock(now), state.at(now)
    started, upcoming, is_running = clock.current, by_now.planned.next, clock.is_running(now)
    return {
        **clock_face(state, now),
        "seen": len(by_now.orders),
        "isRunning": is_running,
        "isPaused": started.paused is not None if started and is_running else clock.held,
        "deadline": _deadline(state, now, None),
        "overtime": _overtime(state, now),
        "stopped": clock.stopped_seats,
        "blackout": clock.blackout and vars(clock.blackout),
        "notClosed": state.schedule.not_closed,
        "isDue": clock.next_start is not None,
        "resetting": bool(state.schedule.reset),
        "next": upcoming
        and {
            "name": upcoming.name,
            "resets": (resets := clock.needs_reset(upcoming)),
            "prepared": clock.prepared == upcoming.name and not resets,
        },
        "canExtend": bool(started),
        "reopens": clock.has_ended(now),
        "rounds": [each.name for each in clock.started_rounds],
        "given": started.given.get("", 0) if started else 0,
    }


def time_of(state: State, now: float, seat: str | None) -> JsonObject:
    """The deadline and the time left of one seat, or with None of the hall."""
    home = state.spec.places[seat].home if seat else None
    started = state.clock(now).current
    return {"deadline": _deadline(state, now, home), "left": started and started.left(now, home)}


def _deadline(state: State, now: float, home: str | None) -> float | None:
    """A home's deadline, or None if there is no round or its clock is paused or stopped."""
    if not (started := state.clock(now).current) or home in started.stopped:
        return None
    return deadline if (deadline := started.deadline(home)) < inf else None


def _overtime(state: State, now: float) -> JsonObject | None:
    """How many seats work on after the round's own end, and how long the last of them has."""
    clock = state.clock(now)
    if not (started := clock.current) or not clock.has_ended(now):
        return None
    working = (home for home in started.own if home not in clock.sanctions)
    left = [started.left(now, home) for home in working if now < started.deadline(home)]
    return {"seats": len(left), "seconds": max(left)} if left else None
