import pytest

from tests.lab.hall.hall import SEATS

pytestmark = pytest.mark.lab


def test_every_seat_works_and_no_file_is_left_behind(hall):
    before = set(hall.lab.share.glob("homes/**/*"))
    told = hall.json("rehearse", "--for", "5s")
    assert (told["seats"], told["errors"], told["gpu"]) == (list(hall.urls), [], [])
    assert [len(action["medians"]) for action in told["actions"].values()] == [SEATS] * 5
    changed = set(hall.lab.share.glob("homes/**/*")) ^ before
    assert {path.name for path in changed} <= {".ipynb_checkpoints"}  # Jupyter's own, and empty.
    assert "seat-04" in (hall.event.folder / "rehearsal.svg").read_text()
    with hall.contestant("seat-03") as visit:
        assert visit.request("GET", "/api/kernels").json() == []


def test_a_seat_that_cannot_write_is_named_with_the_cause(hall):
    hall.home("seat-02").chmod(0o500)
    try:
        said = hall.olympiad("rehearse", 2, 3, "--for", "2s", status=1)
    finally:
        hall.home("seat-02").chmod(0o700)
    assert "write failed at seat-02: PermissionError" in said
