import time

from tests.marshal.grading.conftest import BORIS, graded, hall  # noqa: F401


def test_status_names_a_home_that_its_old_worker_can_still_write_to(graded):
    assert "old worker" not in graded("status").out
    about = {"seat": BORIS, "home": graded.home(BORIS).name, "why": "'~/big.pt'"}
    entry = {"id": "1", "at": time.time(), "kind": "home exposed"} | about
    graded.steward.scribe.journal.add([entry])
    said = graded("status").out
    assert f"{BORIS}: switch its old worker off before you plug it in" in said
    assert "'~/big.pt'" in said
    graded.end()
    graded.give("reset")
    assert "old worker" not in graded("status").out
