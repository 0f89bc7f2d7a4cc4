import pytest

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.hall.model.hall_spec import Place, Round
from olympiad.marshal.hall.model.keys import FIRST, Keys
from olympiad.marshal.hall.model.protocol import STAFF_HEADER
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.web.seat.door import LAST_SAVE_SECONDS, Answer, Request, answer
from olympiad.marshal.web.throttle import Throttle

KEYS, OWN = Keys("secret"), "https://seat-01.hall"
CLOCK = Clock(()).after(start_order(Round("day", 10, review=10), 10, lead=0))
BEFORE, DURING, REVIEW = 5, 15, 25
SOCKET = {"Sec-WebSocket-Key": "x"}


def asked(now, line="GET /api/contents", headers=(), address="192.0.2.1", cookie=None, clock=CLOCK):
    request = Request(*line.split(), OWN, address, cookie or KEYS.cookie("a", FIRST), dict(headers))
    return answer(request, Place("a", True, 0, "192.0.2.1"), clock, KEYS, now)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, Answer.YES),
        ({"cookie": KEYS.cookie("b", FIRST)}, Answer.WHO),
        ({"cookie": KEYS.token("a")}, Answer.WHO),
        ({"cookie": "é\udc80"}, Answer.WHO),
        ({"address": "192.0.2.2"}, Answer.ELSEWHERE),
        ({"headers": {"Origin": "https://seat-02.hall"}}, Answer.WHO),
        ({"headers": {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}}, Answer.WHO),
        ({"headers": {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}}, Answer.YES),
    ],
)
def test_who_gets_in(given, expected):
    assert asked(DURING, **given) is expected


def test_only_that_seats_own_pass_opens_it_early():
    assert asked(BEFORE, headers={STAFF_HEADER: KEYS.staff_pass("a")}, address="x") is Answer.YES
    assert asked(BEFORE, headers={STAFF_HEADER: KEYS.staff_pass("b")}) is Answer.NOT_NOW


@pytest.mark.parametrize(
    ("line", "headers", "allowed"),
    [
        ("GET /files/a.ipynb", {}, True),
        ("PUT /lab/api/workspaces/default?1", {}, True),
        ("GET /api/events/subscribe", SOCKET, True),
        ("PUT /lab/api/workspaces/%2e%2e/../../api/contents/a", {}, False),
        ("POST /api/kernels", {}, False),
        ("DELETE /api/contents/a", {}, False),
        ("GET /api/kernels/1/channels", SOCKET, False),
        ("GET //nbconvert/pdf/a.ipynb", {}, False),
    ],
)
def test_a_review_only_reads(line, headers, allowed):
    assert asked(REVIEW, line, headers) is (Answer.YES if allowed else Answer.NOT_NOW)


def after(*orders):
    """A round from 10 to 110, and then those orders."""
    start = start_order(Round("day", 100), 5, lead=5)
    return Clock.of((), [start, *({"kind": kind, "at": at} for kind, at in orders)])


@pytest.mark.parametrize(
    ("clock", "now", "allowed"),
    [
        (after(), 9, False),
        (after(), 111.7, True),
        (after(), 111.9, False),
        (after(("pause", 20)), 29, True),
        (after(("pause", 20)), 31, False),
        (after(("pause", 20), ("end", 50)), 51, True),
        (after(("pause", 20), ("end", 50)), 52, False),
        (after(("pause", 6)), 11, False),
        (after(("end", 6)), 10.5, False),
    ],
)
def test_a_save_is_taken_for_a_moment_after_work_was_possible(clock, now, allowed):
    for line in ("PUT /api/contents/a.py", "PUT /olympiad/notebook/a.ipynb"):
        assert asked(now, line, clock=clock) is (Answer.YES if allowed else Answer.NOT_NOW)


@pytest.mark.parametrize(
    ("line", "headers"),
    [
        ("GET /api/contents?1", {}),
        ("GET /api/contents/a", SOCKET),
        ("GET /api/contents/%2e%2e/kernels/1/channels", {}),
        ("GET /files/../api/contents/a", {}),
        ("DELETE /api/contents/a", {}),
        ("PUT /olympiad/notebook/%2e%2e/terms", {}),
        ("POST /api/kernels", {}),
        ("GET /lab", {}),
    ],
)
def test_nothing_else_is_taken_in_that_moment(line, headers):
    assert asked(111, line, headers, clock=after()) is Answer.NOT_NOW


def test_the_steward_counts_every_save_that_the_seat_took():
    assert LAST_SAVE_SECONDS < GRACE_SECONDS


def test_five_guesses_and_then_one_in_ten_seconds():
    throttle, tries = Throttle(), 0
    for now in range(1000, 1100):
        while not throttle.wait("guesser", now):
            throttle.failed("guesser", now)
            tries += 1
        assert not throttle.wait("owner", now)
    assert tries == 5 + 9
