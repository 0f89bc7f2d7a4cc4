"""Who may read a file that was handed in, and a seat's results."""

from olympiad.marshal.grading import folders
from olympiad.marshal.hall.model.keys import FIRST
from olympiad.marshal.hall.model.protocol import COOKIE, DESK_COOKIE
from tests.marshal.gates import KEYS
from tests.marshal.web.test_desk import hall  # noqa: F401
from tests.staff.push.conftest import write


def test_only_the_jury_gets_a_handed_in_file_and_never_as_a_page(hall):
    write(folders.of_hand_in("h"), {'a"; b.html': "<script>", "page.PDF": "<script>"})

    def get(login, path, host="desk"):
        cookie = f"{DESK_COOKIE}={KEYS.desk_cookie(login, 'a', {})}"
        return hall.request(host, f"/_olympiad/desk/handed-in?handIn=h&path={path}", cookie)

    page, pdf = get("jun", "a%22%3B%20b.html"), get("jun", "page.PDF")
    assert page.text == pdf.text == "<script>"
    assert page.headers["Content-Disposition"] == "attachment; filename*=UTF-8''a%22%3B%20b.html"
    assert page.headers["Content-Security-Policy"] == "sandbox"
    assert pdf.headers["Content-Type"] == "application/pdf"
    assert pdf.headers["X-Content-Type-Options"] == "nosniff"
    refused = get("ida", "page.PDF"), get("jun", "page.PDF", "wall"), get("jun", "../h/page.PDF")
    assert [each.status_code for each in refused] == [403, 404, 409]


def test_results_are_for_their_own_seat_and_only_in_review(hall):
    hall.gate.start()
    assert hall.seat("seat-01", "results").status_code == 409
    annas = f"{COOKIE}={KEYS.cookie('anna', FIRST)}"
    assert hall.request("seat-02", "/_olympiad/results", annas).status_code == 403
