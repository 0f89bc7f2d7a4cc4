"""Stopped clocks and blackouts, as `collect`, `wipe` and `report` meet them."""

import asyncio
import json
from pathlib import Path

import pytest

from olympiad.errors import OlympiadError
from olympiad.staff.wipe.safety import require_safe


def test_collect_refuses_a_stopped_clock_unless_told_and_so_a_wipe_waits_too(hall, olympiad):
    hall.start()
    hall.note("suspend", 100, 2, reason="ill", stop_clock=True)
    hall.freeze()
    refused = olympiad("collect", "day")
    assert (refused.status, hall.given, [*Path().iterdir()]) == (1, [], [])
    assert "stopped clock of seat-02" in refused.err
    with pytest.raises(OlympiadError, match=r"never collected|stopped clock"):
        asyncio.run(require_safe(None, []))
    assert "with 0:08:20 unused" in olympiad("collect", "day", "--discard-time").out
    assert hall.given == ["collected"]


def test_an_earlier_round_is_collected_while_a_clock_is_stopped_in_a_later(hall, olympiad):
    for name, after in (("one", 0), ("two", 1000)):
        hall.start(name, after)
        hall.freeze()
    hall.note("suspend", 1100, 2, reason="ill", stop_clock=True)
    olympiad("collect", "first", "--round", "one")
    assert hall.given == ["collected"]


def test_the_report_says_when_the_hall_was_down(hall, olympiad):
    hall.start()
    cut = hall.began + 100
    hall.note("blackout", 325, since=cut, paused=cut, seconds=225)
    hall.note("resume", 400)
    hall.freeze()
    olympiad("collect", "day")
    told = json.loads(olympiad("report", "day", "--json").out)
    figures = "secondsHallDown", "secondsLost", "secondsHad", "secondsExtra", "restarts"
    assert [told[name]["seat-01"] for name in figures] == pytest.approx([225, 0, 600, 0, 1])
    for name in ("index", "seat-01"):
        page = Path(f"day-report/{name}.html").read_text()
        assert "The whole hall was down from" in page
        assert "had been down for 0:03:45" in page
