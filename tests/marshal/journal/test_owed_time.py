"""A seat's time, computed from few kinds of entry and its own orders, is that from all of them."""

from contextlib import suppress
from random import Random

import pytest

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.round_log import TIME_KINDS, RoundLog
from olympiad.marshal.journal.model.timeline import timelines

HOMES = "abc"
SPEC = HallSpec("", "", 443, {home: Place(home, True, 1) for home in HOMES}, (), Keeping(1, 1, 1))


def story(random):
    yield (start := start_order(Round("day", 5000), 0, lead=0))
    clock, at = Clock(()).after(start), 0
    for _ in range(80):
        at, home = at + random.randint(1, 200), random.choice(HOMES)
        own = {"seat": home, "home": home}
        entry = {"at": at} | random.choice(
            [
                *({"kind": kind} | own for kind in ("down", "up", "up", "login", "hand-in")),
                *({"kind": kind, "seat": "gate"} for kind in ("down", "up", "up")),
                {"kind": "backup restore", "since": at - 50},
            ]
        )
        yield entry
        order = {"at": at + 0.5, "reason": "why"} | random.choice(
            [
                *({"kind": kind, "seconds": 60} for kind in ("extend", "shorten")),
                *({"kind": kind, "seconds": 90} | own for kind in ("extend", "shorten")),
                *({"kind": kind} for kind in ("pause", "resume", "resume")),
                {"kind": "suspend", "stop_clock": random.random() < 0.5} | own,
                *({"kind": kind} | own for kind in ("seat resume", "reissue")),
                {"kind": "end" if at > 4000 else "resume"},
            ]
        )
        with suppress(Refused):
            clock = clock.obey(order)
            yield order


def times(journal):
    lines = timelines(journal, State(SPEC, ()), "day", 20_000).values()
    return [(it.working, it.shut, it.lost, it.extra, it.owed, it.deadline) for it in lines]


@pytest.mark.parametrize("seed", range(20))
def test_other_kinds_of_entry_and_other_homes_orders_change_nothing(seed, monkeypatch):
    journal = [entry | {"id": str(number)} for number, entry in enumerate(story(Random(seed)))]
    quick = times([entry for entry in journal if entry["kind"] in TIME_KINDS])
    monkeypatch.setattr(RoundLog, "stages", lambda log, _: log.started_rounds)
    assert quick == times(journal)
    assert any(lost for _, _, lost, *_ in quick)
