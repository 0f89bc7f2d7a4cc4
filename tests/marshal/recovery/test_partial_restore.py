"""A restore from a default copy, which had no room for some contents."""

import pytest

from olympiad.marshal.errors import Refused
from olympiad.marshal.history import restore
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.requests import RestoreFile
from olympiad.marshal.history.model.snapshot import NOT_COPIED
from olympiad.marshal.storage import share
from tests.marshal.recovery.test_recovery import hall, order  # noqa: F401


def lose_all_but_the_sources(hall):
    store = share.store_of("ann")
    sha256 = store.latest().files["model.pt"]["sha256"]
    store.content(sha256).unlink()
    hall.lose_the_share()
    return sha256


@pytest.mark.parametrize("deadline", ["copied", "not copied"])
def test_frozen_work_can_be_collected_and_names_what_it_lacks(hall, deadline):
    hall.save({"a.py": "work", "model.pt": "weights"})
    ended = hall.begun, order("pause"), order("end")
    if deadline == "copied":
        hall.give(*ended)
        hall.collected()
    lose_all_but_the_sources(hall)
    hall.give(*ended)
    assert hall.restore()["missing"] == {"model.pt": NOT_COPIED}
    work, files = hall.collected()
    assert files == hall.files() == {"a.py": "work"}
    assert "model.pt" in [each.path for each in differences(work) if each.is_loss]


def test_in_mid_round_history_goes_on_and_says_why_a_version_is_gone(hall):
    hall.save({"a.py": "old", "model.pt": "weights"})
    hall.save({"a.py": "work"})
    sha256 = lose_all_but_the_sources(hall)
    assert hall.restore()["missing"] == {"model.pt": NOT_COPIED}
    assert share.store_of("ann").latest().files.keys() == {"a.py"}
    with pytest.raises(Refused, match="the second copy did not hold it"):
        restore.restore(RestoreFile(seat="seat-01", path="model.pt", version=sha256[:8], by="x"))
