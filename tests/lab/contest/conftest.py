import os

import pytest

from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import VENUE_HOST
from tests.lab.browser import chromium
from tests.lab.hall.hall import Hall

ROSTER = f"name,group,ip\nAnna <b>,,\nБорис,,\n=Chen,,{VENUE_HOST}\nJudge,jury,\n"
PRACTICE = {"name": "practice", "duration": "1h", "practice": True}
FINAL = {"name": "final", "duration": "1h", "required": ["*.ipynb", "answer.txt"]}


@pytest.fixture(scope="package")
def contest(supplies, beside_the_cache):
    """Three contestants, of whom the third is bound to a desk, and one of the jury."""
    lab = Lab(beside_the_cache / "contest")
    try:
        lab.start(supplies, owner=os.getpid())
        event, hardware = LabEvent(lab), Hardware.for_seats(4)
        hardware.advertise(lab)
        event.prepare(hardware, 4)
        (event.folder / "roster.csv").write_text(ROSTER)
        event.set(
            event={"name": "AI Olympiad final", "timezone": "Asia/Tokyo"},
            seats={
                "count": None,
                "roster": "roster.csv",
                "memory": "700Mi",
                "disk": "1Gi",
                "readyTimeout": "4m",
            },
            rounds=[PRACTICE, FINAL],
            history={"every": "2s"},
        )
        contest = Hall(event)
        contest.up()
        contest.login = event.outputs()["login"]
        yield contest
    finally:
        lab.remove()


@pytest.fixture(scope="package")
def pictures(tmp_path_factory):
    return tmp_path_factory.mktemp("pictures")


@pytest.fixture(scope="package")
def browser(contest, pictures):
    with chromium(contest.event.authority, pictures) as browser:
        yield browser
