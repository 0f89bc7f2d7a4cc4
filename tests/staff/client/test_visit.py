"""A failed login must not send the organiser after a password that is right."""

import ssl

import httpx2
import pytest

from olympiad.errors import OlympiadError
from olympiad.staff.client.visit import Visit


def answered_with(status, **headers):
    visit = Visit("https://seat-01.example.org", ssl.create_default_context())
    transport = httpx2.MockTransport(lambda _: httpx2.Response(status, headers=headers))
    visit.http = httpx2.Client(base_url=visit.http.base_url, transport=transport)
    return visit


@pytest.mark.parametrize(
    ("status", "why"),
    [
        (403, "it refuses the password on its slip"),
        (429, "it makes this address wait, after wrong passwords from it"),
        (404, "it answers a login with HTTP 404"),
        (502, "it answers a login with HTTP 502"),
    ],
)
def test_only_a_refusal_is_blamed_on_the_password(status, why):
    with pytest.raises(OlympiadError, match=f"^{why}$"):
        answered_with(status).require_login("right")


def test_being_sent_on_is_being_let_in():
    (visit := answered_with(303, location="/lab")).require_login("right")
    assert visit.log_in("right")
