"""The round clock, for people and for programs."""

from collections.abc import Mapping
from datetime import timedelta
from math import inf
from typing import Any

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, Phase
from olympiad.marshal.hall.model.state import State
from olympiad.prose import in_order, listed, local, printable


def span(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def as_json(state: State, now: float) -> dict[str, Any]:
    clock = state.clock(now)
    told: dict[str, Any] = {"now": now, "phase": clock.phase(now), "held": clock.held}
    told["next"] = clock.next and clock.next.name
    told["prepared"] = clock.prepared
    told["scheduled"] = clock.scheduled and {
        "name": clock.scheduled.name,
        "start": clock.next_start,
    }
    places, appeal = state.spec.places.items(), clock.under_appeal(now)
    told["appeal"] = (
        {"round": appeal, "until": clock.appeal.until} if clock.appeal and appeal else None
    )
    told["blackout"] = clock.blackout and vars(clock.blackout)
    told["moved"] = {
        s: clock.locations[p.home].name for s, p in places if p.home in clock.locations
    }
    told["shut"] = {s: _shut(clock, p.home) for s, p in places if p.home in clock.sanctions}
    if not (started := clock.current):
        return told | {"round": None, "extended": {}, "given": {}}

    def time_of(home: str | None) -> dict[str, float | None]:
        deadline = started.deadline(home)
        return {"deadline": deadline if deadline < inf else None, "left": started.left(now, home)}

    homes = {"all": ""} | {seat: place.home for seat, place in places}
    return told | {
        "given": {who: s for who, home in homes.items() if (s := started.given.get(home))},
        "round": {"name": started.name, "start": started.start, **time_of(None)},
        "extended": {
            seat: time_of(place.home)
            for seat, place in places
            if place.home in started.own.keys() - started.stopped.keys()
        },
    }


def _shut(clock: Clock, home: str) -> dict[str, Any]:
    sanction, left = (
        clock.sanctions[home],
        clock.current.stopped.get(home) if clock.current else None,
    )
    return {"as": sanction.phase, "since": sanction.since, "reason": sanction.reason, "left": left}


def _time_of(each: Mapping[str, float], timezone: str) -> str:
    if each["deadline"] is None:
        return f"paused with {span(each['left'])} left"
    end = local(each["deadline"], timezone, "%H:%M:%S")
    return f"{span(each['left'])} left, until {end}" if each["left"] else f"ended at {end}"


def headline(state: State, now: float, timezone: str) -> str:
    """The current round's own clock in one line, or nothing between a reset and the next start."""
    told = as_json(state, now)
    if not (current := told["round"]):
        return ""
    starts = f"starts in {span(current['start'] - now)}, " * (now < current["start"])
    review = ", and open for review" * (told["phase"] is Phase.REVIEW and not told["appeal"])
    late = [s for s, each in told["extended"].items() if each["left"] and s not in told["shut"]]
    overtime = f"; still working: {listed(in_order(late))}" * bool(late and not current["left"])
    return f"{current['name']}: {starts}{_time_of(current, timezone)}{review}{overtime}"


def as_text(state: State, now: float, timezone: str) -> str:
    told, lines = as_json(state, now), []
    if told["round"]:
        lines.append(headline(state, now, timezone))
        lines += [f"  {seat}: {_time_of(it, timezone)}" for seat, it in told["extended"].items()]
        if given := ", ".join(f"{span(s)} to {who}" for who, s in told["given"].items()):
            lines.append(f"  Extra time given: {given}")
    elif not told["appeal"]:
        lines.append("The hall is open." if told["phase"] is Phase.OPEN else "Contestants wait.")
    for seat, each in told["shut"].items():
        stopped = f", with its clock stopped at {span(each['left'])}" if each["left"] else ""
        lines.append(f"  {seat}: {each['as']}{stopped}: {printable(each['reason'])}")
    lines += (f"  {seat}: moved to {desk}" for seat, desk in told["moved"].items())
    if gap := told["blackout"]:
        lines.append(_blackout(**gap, timezone=timezone))
    if appeal := told["appeal"]:
        until = local(appeal["until"], timezone, "%H:%M:%S")
        lines.append(f"The frozen work of {appeal['round']} is open for review until {until}")
    due = told["scheduled"]
    if told["next"] and not (due and due["name"] == told["next"]):
        lines.append(f"Next: {told['next']}, to be started by hand")
    if due:
        lines.append(f"Scheduled: {due['name']}, {_when(state, now, timezone)}")
    return "\n".join(lines)


def _blackout(since: float, until: float, timezone: str) -> str:
    began = local(since, timezone, "%Y-%m-%d %H:%M:%S")
    return (
        f"The whole hall was down for {span(until - since)}, from {began}, so its clock was "
        "stopped. When `olympiad status` shows the seats ready, run `olympiad round resume`."
    )


def _when(state: State, now: float, timezone: str) -> str:
    """Say in words when the next scheduled round starts, or what it waits for."""
    clock = state.clock(now)
    if clock.held:
        return "after `round resume`"
    name = clock.scheduled and clock.scheduled.name
    asked = next(each.start or 0 for each in state.spec.rounds if each.name == name)
    if state.schedule.not_closed:
        return f"{local(asked, timezone)}, or when the seats are shown to be closed"
    if clock.next_start is None:
        after = "the round before it" if clock.is_running(now) else "its reset"
        after = "the stopped clocks have run" if clock.stopped_seats else after
        return f"{local(asked, timezone)}, or after {after} if that is later"
    if clock.next_start > max(asked, clock.free_since, state.schedule.ready_at + LEAD_SECONDS):
        return f"when the seats are back, from {local(asked, timezone)}"
    return local(clock.next_start, timezone)


def proposals(owed: Mapping[str, int] | None) -> list[str]:
    if owed is None:
        return ["The steward does not answer, so no extra time can be proposed."]
    grants = [
        f"  olympiad seat extend {s} {owed[s] / 60:.0f}m --reason outage" for s in in_order(owed)
    ]
    return ["Proposed, for time lost in outages:", *grants] if owed else []
