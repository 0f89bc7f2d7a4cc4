"""Which slips `olympiad slips` prints, and that they work in the rounds that they name."""

import re
import time
from dataclasses import replace

from olympiad.config.plan.credentials import Keyring
from olympiad.marshal.hall.model.round_passwords import valid_passwords
from tests.events import SECRET
from tests.pdf import pages
from tests.staff.rounds.conftest import DAY, PRACTICE

KEYS = Keyring(SECRET).logins


def password_in(contest, file):
    """That of the first slip."""
    return re.search(r"Password\s+(\S+)", pages(contest.folder / file)[0])[1]


def work(contest, *passwords):
    state, now = contest.state, time.time()
    valid = valid_passwords(state.spec.places["seat-01"], state.clock(now), KEYS, now)
    return [each in valid for each in passwords]


def test_plain_slips_before_practice_come_with_those_for_the_real_round(contest):
    said = contest("slips").out
    assert re.findall(r"for (\w+) to .*/(\S+)", said) == [
        ("practice", "slips.pdf"),
        ("day", "slips-day.pdf"),
    ]
    practice, day = (password_in(contest, file) for file in ("slips.pdf", "slips-day.pdf"))
    assert work(contest, practice) == [True]
    contest.ran("practice", ended=30)
    assert contest("round", "start").status == 0
    assert work(contest, practice, day) == [False, True]
    contest("slips", "1")
    assert password_in(contest, "slips-seat-01.pdf") == day


def test_plain_slips_after_practice_are_for_the_real_round(contest):
    contest.ran("practice", ended=30)
    assert "slips for day" in contest("slips").out
    assert contest("round", "start").status == 0
    assert work(contest, password_in(contest, "slips.pdf")) == [True]


def test_a_rounds_slips_work_although_practice_is_skipped(contest):
    contest("slips", "--round", "day")
    assert contest("round", "start", "day").status == 0
    assert work(contest, password_in(contest, "slips-day.pdf")) == [True]


def test_one_file_is_enough_when_the_passwords_carry_over(contest):
    contest.deploy(rounds=[PRACTICE, DAY | {"reset": False}])
    contest("slips")
    assert [file.name for file in contest.folder.glob("*.pdf")] == ["slips.pdf"]
    contest.ran("practice", ended=30)
    contest.replace_pods()
    assert contest("round", "start").status == 0
    assert work(contest, password_in(contest, "slips.pdf")) == [True]


def test_a_misspelt_round_gets_no_slips(contest):
    assert "still to come are practice, day" in contest("slips", "--round", "dya").err


def test_a_hall_of_the_last_release_gets_the_passwords_that_its_gates_know(contest):
    contest.api.deploy(replace(contest.state.spec, round_passwords=False))
    assert "An earlier release" in contest("slips", "--round", "day").err
    home = contest.state.spec.places["seat-01"].home
    assert password_in(contest, "slips-day.pdf") == KEYS.password(home, (1, 0))
