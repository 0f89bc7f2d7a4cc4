"""What the clock will not do, or will do, that the staff may not expect. Pure."""

from collections.abc import Iterator

from olympiad.marshal.model.clock import Clock
from olympiad.marshal.model.hall_spec import Round
from olympiad.marshal.model.schedule import RESET_SECONDS
from olympiad.marshal.model.state import State
from olympiad.prose import listed, local


def clock_warnings(state: State, now: float, timezone: str) -> Iterator[str]:
    state = state.at(now)
    clock, schedule = state.planned, state.schedule
    if clock.unused_time and not clock.is_running(now):
        yield f"{clock.unused_time}. Until then no round starts, and nothing is reset."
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
    if not (due := schedule.next_round(clock)) or schedule.reset:
        return
    if not clock.needs_reset(due):
        if not clock.is_running(now) and (carried := carried_over(clock, due)):
            yield carried
    elif schedule.reset_failure:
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


def carried_over(clock: Clock, round: Round) -> str | None:
    """A warning, if a round would begin in an earlier one's homes and the stack file does not say
    to.
    """
    if round.reset is not None or not clock.run:
        return None
    earlier = listed(run.name for run in clock.runs[clock.cleared :])
    return (
        f"There has been no reset since {earlier}: in {round.name} the old passwords work, and the "
        "old files are in the homes and are collected. `olympiad round reset` clears them."
    )
