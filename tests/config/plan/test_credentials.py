import re

from hypothesis import given
from hypothesis import strategies as st

from olympiad.config.plan.credentials import Keyring
from tests.events import SECRET


def test_the_derivation_never_changes():
    """Slips are printed. If this fails, the change is wrong, not the test."""
    assert Keyring(SECRET).logins.password("seat-01", (1, 2)) == "7mxn-rwvr-muce"


@given(st.text(min_size=16))
def test_passwords_are_legible_and_private(secret):
    keys = Keyring(secret).logins
    assert re.fullmatch(r"[^0o1il5s2z8b6gq]{4}(-[^0o1il5s2z8b6gq]{4}){2}", keys.password("a"))
    others = (keys.password("b"), keys.password("a", (1, 0)), keys.password("a", (0, 1)))
    assert len({keys.password("a"), *others, Keyring(secret + "x").logins.password("a")}) == 5


def test_printing_one_gives_nothing_away():
    assert repr((Keyring(SECRET), Keyring(SECRET).logins)) == "(Keyring(), Keys())"
