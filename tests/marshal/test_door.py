import pytest

from olympiad.marshal.clock import Clock, start_order
from olympiad.marshal.gate.door import STAFF_HEADER, Answer, Request, answer
from olympiad.marshal.gate.throttle import Throttle
from olympiad.marshal.keys import FIRST, Keys
from olympiad.marshal.roll import Place, Round

KEYS, OWN = Keys("secret"), "https://seat-01.hall"
CLOCK = Clock(()).after(start_order(Round("day", 10, review=10), 10, lead=0))
BEFORE, DURING, REVIEW = 5, 15, 25
SOCKET = {"Sec-WebSocket-Key": "x"}


def asked(now, line="GET /api/contents", headers=(), address="192.0.2.1", cookie=None):
    request = Request(*line.split(), OWN, address, cookie or KEYS.cookie("a", FIRST), dict(headers))
    return answer(request, Place("a", True, 0, "192.0.2.1"), CLOCK, KEYS, now)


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


def test_five_guesses_and_then_one_in_ten_seconds():
    throttle, tries = Throttle(), 0
    for now in range(1000, 1100):
        while not throttle.wait("guesser", now):
            throttle.failed("guesser", now)
            tries += 1
        assert not throttle.wait("owner", now)
    assert tries == 5 + 9
