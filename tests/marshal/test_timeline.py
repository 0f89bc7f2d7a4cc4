from olympiad.marshal.clock import start_order
from olympiad.marshal.roll import Round
from olympiad.marshal.timeline import Timeline


def test_time_is_lost_only_while_the_clock_runs_and_is_counted_once():
    def about(who, *changes):
        return [{"kind": kind, "at": at, **who} for kind, at in changes]

    journal = [
        {"kind": "journal", "at": 0},
        start_order(Round("day", 100), 100, lead=0),
        *about({}, ("pause", 130), ("resume", 140)),
        *about({"home": "a"}, ("down", 90), ("up", 105), ("down", 125), ("up", 145), ("down", 200)),
        *about({"seat": "gate"}, ("down", 142), ("up", 150)),
    ]
    assert Timeline(journal, "day", 999, "a").lost == [
        (100, 105),
        (125, 130),
        (140, 150),
        (200, 210),
    ]
    assert Timeline(journal, "day", 999, "b").lost == [(142, 150)]
