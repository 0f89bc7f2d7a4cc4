import pytest

from tests.lab.browser import chromium
from tests.lab.contest.contest import FINAL, PRACTICE, ROSTER, RULEBOOK, TIEBREAK, Contest
from tests.lab.hall.hall import new_cluster


@pytest.fixture(scope="package")
def deployed(supplies, beside_the_cache):
    with new_cluster(beside_the_cache / "contest", supplies, 4) as event:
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
            rounds=[PRACTICE, FINAL, TIEBREAK],
            results=RULEBOOK,
            history={"every": "2s"},
        )
        contest = Contest(event)
        contest.up()
        contest.login = event.outputs()["login"]
        yield contest


@pytest.fixture
def contest(deployed):
    """Three contestants, of whom the third is bound to a desk, and one of the jury.

    Its clock is as the last test left it: begin with `running()` or `over()`.
    """
    return deployed.settle()


@pytest.fixture
def running(contest):
    """In a round in which no earlier test has given or cost anyone time."""
    return contest.running()


@pytest.fixture(scope="package")
def pictures(tmp_path_factory):
    return tmp_path_factory.mktemp("pictures")


@pytest.fixture(scope="package")
def browser(deployed, pictures):
    with chromium(deployed.event.authority, pictures) as browser:
        yield browser
