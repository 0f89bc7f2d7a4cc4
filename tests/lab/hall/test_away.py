"""A seat that does not answer, behind Traefik's Kubernetes providers. tests/lab/page has more."""

import json

import pytest

from tests.waiting import eventually

pytestmark = pytest.mark.lab

SEAT = "seat-03"


@pytest.mark.parametrize(
    ("path", "wrong", "status"),
    [
        pytest.param("/spec/selector/app.kubernetes.io~1name", "other", 503, id="no pod"),
        pytest.param("/spec/ports/0/targetPort", 1, 502, id="no server"),
    ],
)
def test_its_address_gives_our_page(hall, path, wrong, status):
    def replace(path, value):
        patch = json.dumps([{"op": "replace", "path": path, "value": value}])
        hall.lab.kubectl("patch", "-n", "olympiad", f"service/{SEAT}", "--type=json", "-p", patch)

    spec = hall.get("services")[SEAT]["spec"]
    with hall.contestant(SEAT) as visit:
        replace(path, wrong)
        try:
            eventually(lambda: visit.request("GET", "/api").status_code == status)
            page = visit.request("GET", "/lab/tree/a", headers={"Sec-Fetch-Dest": "document"})
            save = visit.request("PUT", "/api/contents/a", content=b"x" * 100_000)
        finally:
            replace("/spec", spec)
        eventually(lambda: visit.request("GET", "/api").is_success)
    assert (page.status_code, save.status_code) == (status, status)
    assert "Your workstation is starting" in page.text
    assert save.headers["X-Olympiad-Gate"] == "away"
