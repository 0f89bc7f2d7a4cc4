import json
import os
import subprocess
import sys

import pytest

from olympiad.config.stackfile import read_plan
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import VENUE_HOST
from olympiad.marshal import journal
from tests.lab.browser import chromium
from tests.lab.hall.hall import Hall

ROSTER = f"name,group,ip\nAnna <b>,,\nБорис,,\n=Chen,,{VENUE_HOST}\nJudge,jury,\n"
PRACTICE = {"name": "practice", "duration": "1h", "practice": True}
FINAL = {"name": "final", "duration": "1h", "required": ["*.ipynb", "answer.txt"]}


class Contest(Hall):
    def olympiad(self, *arguments, status=0):
        command = [sys.executable, "-m", "olympiad", *map(str, arguments)]
        env = self.event.pulumi.environment
        done = subprocess.run(
            command, cwd=self.event.folder, env=env, capture_output=True, text=True
        )
        print("$ olympiad", *arguments, f"\n{done.stderr}{done.stdout}")
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stdout + done.stderr * bool(status)

    def json(self, *arguments):
        return json.loads(self.olympiad(*arguments, "--json"))

    def home(self, seat):
        return super().home(read_plan(self.event.stack_file).seat(seat).home)

    def journal(self, kind, seat=None):
        entries = journal.read((self.lab.share / "marshal/journal.jsonl").read_bytes())
        return [
            each for each in entries if each["kind"] == kind and seat in (None, each.get("seat"))
        ]

    def system(self, app):
        return [name for name in self.get("pods", "olympiad-system") if name.startswith(app)]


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
        contest = Contest(event)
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
