"""The report of a seat that spent part of a round on an extra slice."""

import json
from pathlib import Path


def test_the_report_says_how_long_a_seat_ran_at_half_speed(hall, olympiad):
    hall.start()
    hall.note("down", 100, 1, why="its worker was lost")
    hall.note("shelter", 130, 1, by="cho", reason="no spare")
    hall.note("up", 160, 1)
    hall.note("extra slice", 160, 1, profile="1g.20gb", speed="half speed")
    hall.note("extra slice left", 400, 1, seconds=240, speed="half speed")
    hall.freeze()
    olympiad("collect", "day")
    told = json.loads(olympiad("report", "day", "--json").out)["secondsSlowed"]
    assert (round(told["seat-01"]), told["seat-02"]) == (240, 0)
    page = Path("day-report/seat-01.html").read_text()
    assert 'Of that, at half speed<dd class="bad">0:04:00' in page
    assert "Left the extra slice, after 0:04:00 at half speed" in page
    assert "Of that" not in Path("day-report/seat-02.html").read_text()
