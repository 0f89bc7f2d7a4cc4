import re

from hypothesis import given
from hypothesis import strategies as st

from olympiad.config.credentials import Keyring
from tests.events import SECRET


def test_the_derivation_never_changes():
    """Slips are printed. If this fails, the change is wrong, not the test."""
    login = Keyring(SECRET).login("seat-01")
    assert (login.password, login.revision) == ("vf79-aak4-v79a", "5119cda7")


@given(st.text(min_size=16))
def test_passwords_are_legible_and_private(secret):
    first, second = (Keyring(secret).login(seat) for seat in ("seat-01", "seat-02"))
    assert re.fullmatch(r"[^0o1il5s2z8b6gq]{4}(-[^0o1il5s2z8b6gq]{4}){2}", first.password)
    assert first.password not in (second.password, Keyring(secret + "x").login("seat-01").password)


def test_printing_one_gives_nothing_away():
    keyring = Keyring(SECRET)
    login = keyring.login("seat-01")
    assert repr((keyring, login)) == f"(Keyring(), Login(revision='{login.revision}'))"
