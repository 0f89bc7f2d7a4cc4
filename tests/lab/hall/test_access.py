"""The way in: Traefik, the certificate and the login."""

import base64
import random
import ssl
import sys
from contextlib import closing

import httpx2
import pytest
from websockets.exceptions import InvalidStatus

from olympiad.lab.layout import DOMAIN, WORKERS
from olympiad.marshal.hall.model.protocol import COOKIE
from olympiad.staff.client.visit import CellFailed, Visit

pytestmark = pytest.mark.lab


def test_every_address_leads_to_its_own_seat(hall):
    for seat in hall.urls:
        with hall.kernel(seat) as kernel:
            assert kernel.run("import os; print(os.environ['SEAT'], 6 * 7)") == f"{seat} 42"


def test_an_error_in_a_cell_comes_back(kernel):
    with pytest.raises(CellFailed, match="ZeroDivisionError"):
        kernel.run("1 / 0")


def test_the_certificate_is_really_verified(hall):
    with (
        closing(Visit(hall.urls["seat-01"], ssl.create_default_context())) as visit,
        pytest.raises(httpx2.ConnectError, match="CERTIFICATE_VERIFY_FAILED"),
    ):
        visit.request("GET", "/api")


def test_plain_http_does_not_reach_a_seat(hall):
    ask = (
        "import http.client, sys; c = http.client.HTTPConnection(sys.argv[1]);"
        "c.request('GET', '/api', headers={'Host': sys.argv[2]}); print(c.getresponse().status)"
    )
    status = hall.run_inside(sys.executable, "-c", ask, WORKERS["worker-1"], f"seat-01.{DOMAIN}")
    assert status.strip() == "404"


def test_nothing_opens_without_a_login(hall):
    with hall.stranger("seat-01") as visit:
        assert not visit.log_in("")
        assert visit.request("GET", "/api/contents?token=").status_code == 403
        assert visit.request("POST", "/api/kernels").status_code == 403
        with pytest.raises(InvalidStatus, match="403"), visit.websocket("/api/events/subscribe"):
            pass


def test_one_seats_password_fails_on_another(hall):
    with hall.stranger("seat-02") as visit:
        assert not visit.log_in(hall.passwords["seat-01"])
        assert visit.request("GET", "/api/contents").status_code == 403
        assert visit.log_in(hall.passwords["seat-02"])
        assert visit.request("GET", "/api/contents").status_code == 200


def test_one_seats_cookie_fails_on_another(hall):
    with hall.contestant("seat-01") as own, hall.stranger("seat-02") as other:
        (cookie,) = (cookie for cookie in own.http.cookies.jar if cookie.name == COOKIE)
        assert cookie.secure
        kept = {"Cookie": f"{cookie.name}={cookie.value}"}
        forged = kept | {"X-Forwarded-Host": f"seat-01.{DOMAIN}"}
        assert other.request("GET", "/api/contents", headers=forged).status_code == 403
        assert own.request("GET", "/api/contents", headers=kept).status_code == 200


def test_50_megabytes_are_saved_in_one_request(hall):
    data = random.Random(0).randbytes(50 * 10**6)
    file = {"type": "file", "format": "base64", "content": base64.b64encode(data).decode()}
    with hall.contestant("seat-01") as visit:
        assert visit.request("PUT", "/api/contents/model.bin", json=file).status_code == 201
        assert (hall.home("seat-01") / "model.bin").read_bytes() == data
        assert visit.request("GET", "/files/model.bin").content == data
        assert visit.request("DELETE", "/api/contents/model.bin").status_code == 204
    # Not into a trash folder, where it would still take up the quota.
    assert not list(hall.home("seat-01").rglob("model.bin*"))
