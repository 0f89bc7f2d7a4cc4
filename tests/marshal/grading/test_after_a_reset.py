"""The reset that the next round brings by default loses none of the last round's work."""

from olympiad.marshal.history import freeze, reset
from olympiad.marshal.history.freeze import archive, clear
from tests.marshal.grading.conftest import ANNA, BORIS
from tests.staff.push.conftest import read, write


def test_a_round_is_collected_and_graded_after_the_next_has_emptied_the_homes(graded, monkeypatch):
    for name, real in {"archive": archive, "clear": clear}.items():
        monkeypatch.setattr(freeze, name, real)
    monkeypatch.setattr(reset, "GRACE_SECONDS", 0)
    monkeypatch.setattr(reset, "stop_all", lambda _: None)
    write(graded.home(BORIS), {"one/a.ipynb": "never handed in"})
    graded.end()
    assert graded("round", "start", "--no-wait", "--yes").status == 0
    assert read(graded.home(BORIS)) == read(graded.home(ANNA)) == {}

    assert graded("collect", folder := graded.hall.folder / "kept", "--round", "practice").out
    assert (folder / BORIS / "work/one/a.ipynb").read_text() == "never handed in"
    graded.give("pause")
    graded.give("end")
    assert graded("grade", "--round", "practice", "--no-wait").status == 0
    (his,) = (name for name, whose in graded.whose().items() if whose.startswith(BORIS))
    assert read(graded.mounted(his, "run")["/run/hand-in"]) == {"a.ipynb": "never handed in"}
