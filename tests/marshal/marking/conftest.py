"""A round with a task that is marked by hand, on the steward's own grading."""

import pytest

from olympiad.marshal.marking import review
from olympiad.marshal.marking.model.requests import GiveMarks, GivenMark, OpenScript
from tests.marshal.grading.conftest import contest, fake_api, graded, hall  # noqa: F401

ESSAY = "marking: hand\nsubmit: [essay.md]\npoints: 10"


class Juror:
    def __init__(self, graded, name):
        self.graded, self.name = graded, name

    def open(self, **which):
        which = {"round": "practice", "task": "essay", "blind": False} | which
        return self.graded.ask(OpenScript(by=self.name, viewer=self.name, **which))

    def script_of(self, seat):
        (id,) = (line["id"] for line in self.open()["pile"] if line["seat"] == seat)
        return self.open(script=id)

    def give(self, script, score, part="", comment=None, **how):
        """A mark for a script, as this juror saw it then."""
        (seen,) = (each["seen"] for each in script["parts"] if each["name"] == part)
        given = GivenMark("practice", "essay", script["id"], part, score, comment, seen)
        return self.graded.ask(GiveMarks(marks=[given], **{"by": self.name, "reason": ""} | how))[0]


@pytest.fixture
def marking(graded, monkeypatch):
    """The round's one task is `essay`. Jun and Joy are its jurors."""
    monkeypatch.setattr(review, "FRESH_SECONDS", 0)
    graded.push({"statement.md": "", "task.yaml": ESSAY}, task="essay")
    assert graded("annul", "one", "--reason", "it is not needed").status == 0
    graded.jun, graded.joy = Juror(graded, "jun"), Juror(graded, "joy")
    graded.write = lambda seat, text="mine": graded.hand_in(seat, {"essay.md": text}, task="essay")
    return graded
