"""The passwords on slips that are printed for one round. Pure.

A seat's ordinary password depends on how many resets there have been, which nobody knows in
advance. So each round has passwords of its own as well, derived from its name. They do not depend
on which rounds run before it or on how often the homes are reset.
"""

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.keys import Keys


def round_password(keys: Keys, round: str, home: str, clock: Clock) -> str:
    """The password on a home's slip for that round. Its derivation must never change."""
    reissues = clock.issue(home, timed=True)[1]
    return keys.password(f"round/{round}/{home}", (0, reissues))


def valid_passwords(place: Place, clock: Clock, keys: Keys, now: float) -> list[str]:
    """Every password that logs a seat in now.

    A round's password works until the first reset after that round. Before the round starts, it
    works whenever no other round is running, so that contestants can log in and wait.
    """
    rounds = [started.name for started in clock.started_rounds[clock.cleared :]]
    if not clock.is_running(now):
        rounds += (each.name for each in clock.unstarted)
    own = [round_password(keys, name, place.home, clock) for name in rounds if place.timed]
    return [keys.password(place.home, clock.issue(place.home, place.timed)), *own]
