"""What the clock will not do, or will do, that the staff may not expect. Pure."""

from collections.abc import Iterator

from olympiad.marshal.clock.model.schedule import RESET_SECONDS
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.isolation import refusal
from olympiad.marshal.hall.model.state import State
from olympiad.prose import local


def clock_warnings(state: State, now: float, timezone: str) -> Iterator[str]:
    state = state.at(now)
    clock, schedule = state.planned, state.schedule
    if clock.unused_time and not clock.is_running(now):
        yield f"{clock.unused_time}. Until then no round starts, and nothing is reset."
    if schedule.not_closed:
        yield f"No round can start, since {refusal(schedule.not_closed)}"
    for each in unknown_starts(state):
        when = local(start := each.start or 0, timezone, "%Y-%m-%d %H:%M")
        if start < now:
            yield (
                f"{each.name} will not start by itself: its time, {when}, came before the hall was "
                f"up and knew of it. Correct that, or run `olympiad round start {each.name}`."
            )
        else:
            yield (
                f"{each.name} starts by itself only if the steward sees every seat up before "
                f"{when}. It has not yet."
            )
    if schedule.reset:
        yield "The homes are being reset. No round starts until that ends."
        return
    due = schedule.next_round(clock)
    upcoming = None if clock.phase(now) is Phase.RUNNING else clock.next
    if upcoming and upcoming != due and clock.needs_reset(upcoming):
        yield (
            f"The homes and passwords will be reset when {upcoming.name} is prepared or started. "
            f"`olympiad slips --round {upcoming.name}` prints the new ones."
        )
    if not due or not clock.needs_reset(due):
        return
    if schedule.reset_failure:
        yield (
            f"{due.name} waits for its reset, which failed. Run `olympiad round reset`. "
            f"The cause: {schedule.reset_failure}"
        )
    elif not clock.held:
        when = local(schedule.known[due.name] - RESET_SECONDS, timezone, "%Y-%m-%d %H:%M")
        yield (
            f"The homes and passwords will be reset for {due.name}, no sooner than {when}. "
            f"`olympiad slips --round {due.name}` prints the new ones."
        )


def unknown_starts(state: State) -> list[Round]:
    """The rounds that have a `start` which will not be obeyed, as things stand."""
    obeyed = {each.name for each in state.recorded.rounds if each.start is not None}
    return [r for r in state.planned.unstarted if r.start is not None and r.name not in obeyed]
