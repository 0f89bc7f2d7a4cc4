"""The round clock, for people and for programs."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from math import inf
from typing import Any
from zoneinfo import ZoneInfo

from olympiad.marshal.clock import Phase
from olympiad.marshal.record import State
from olympiad.prose import in_order


def local(moment: float, timezone: str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromtimestamp(moment, ZoneInfo(timezone)).strftime(form)


def span(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def as_json(state: State, now: float) -> dict[str, Any]:
    clock = state.clock(now)
    told: dict[str, Any] = {"now": now, "phase": clock.phase(now), "held": clock.held}
    told["next"] = clock.next and clock.next.name
    told["scheduled"] = clock.scheduled and {
        "name": clock.scheduled.name,
        "start": clock.next_start,
    }
    if not (run := clock.run):
        return told | {"round": None, "extended": {}}

    def time_of(home: str | None) -> dict[str, float | None]:
        deadline = run.deadline(home)
        return {"deadline": deadline if deadline < inf else None, "left": run.left(now, home)}

    places = state.roll.places.items()
    return told | {
        "round": {"name": run.name, "start": run.start, **time_of(None)},
        "extended": {seat: time_of(place.home) for seat, place in places if place.home in run.own},
    }


def as_text(state: State, now: float, timezone: str) -> str:
    told = as_json(state, now)

    def time_of(each: dict[str, float]) -> str:
        if each["deadline"] is None:
            return f"paused with {span(each['left'])} left"
        end = local(each["deadline"], timezone, "%H:%M:%S")
        return f"{span(each['left'])} left, until {end}" if each["left"] else f"ended at {end}"

    lines = []
    if current := told["round"]:
        starts = f"starts in {span(current['start'] - now)}, " * (now < current["start"])
        review = ", and open for review" * (told["phase"] is Phase.REVIEW)
        lines.append(f"{current['name']}: {starts}{time_of(current)}{review}")
        lines += [f"  {seat}: {time_of(each)}" for seat, each in told["extended"].items()]
    else:
        lines.append("The hall is open." if told["phase"] is Phase.OPEN else "Contestants wait.")
    due = told["scheduled"]
    if told["next"] and not (due and due["name"] == told["next"]):
        lines.append(f"Next: {told['next']}, to be started by hand")
    if due:
        later = "after `round resume`"
        lines.append(
            f"Scheduled: {due['name']}, {local(due['start'], timezone) if due['start'] else later}"
        )
    return "\n".join(lines)


def proposals(owed: Mapping[str, float] | None) -> list[str]:
    if owed is None:
        return ["The steward does not answer, so no extra time can be proposed."]
    grants = [
        f"  olympiad seat extend {s} {owed[s] / 60:.0f}m --reason outage" for s in in_order(owed)
    ]
    return ["Proposed, for time lost in outages:", *grants] if owed else []
