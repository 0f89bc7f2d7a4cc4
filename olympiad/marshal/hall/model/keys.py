"""Passwords and the gate's keys. Passwords are printed, so their derivation must never change."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass, field

_ALPHABET = "acdefhjkmnprtuvwxy3479"  # Nothing that is taken for something else on paper.

Issue = tuple[int, int]
"""The two counts from which a home's password derives: the hall's resets, and the
home's reissues.
"""
FIRST: Issue = (0, 0)


@dataclass(frozen=True)
class Keys:
    secret: str = field(repr=False)
    """The marshal's secret. It derives from the event's secret, which the marshal is never given,
    because the cluster's tokens derive from that too.
    """

    def password(self, home: str, issue: Issue = FIRST) -> str:
        number, base = int(self._derive("password", home, *issue), 16), len(_ALPHABET)
        letters = "".join(_ALPHABET[number // base**place % base] for place in range(12))
        return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"

    def cookie(self, home: str, issue: Issue, moves: int = 0, logouts: int = 0) -> str:
        """A move to another location, or logging out, ends the cookie and leaves the password."""
        ended = [moves] * bool(moves) + ["out", logouts] * bool(logouts)
        return self._derive("cookie", home, *issue, *ended)

    def token(self, home: str) -> str:
        """The token with which the gate speaks to that seat's JupyterLab. It opens nothing at the
        gate itself.
        """
        return self._derive("token", home)

    def assistant_key(self, home: str) -> str:
        """The key with which a seat's programs ask the assistant. It opens nothing else."""
        return self._derive("assistant", home)

    def prompt_salt(self, home: str) -> str:
        return self._derive("salt", home)[:16]

    def staff_pass(self, home: str) -> str:
        """The pass with which a login works whatever the time, and from any location."""
        return self._derive("staff", home)

    def desk_password(self, login: str, reissues: Mapping[str, int] | None = None) -> str:
        """The password of a desk login. `reissues` is `Clock.reissues`; without it, the result is
        the login's first password.
        """
        return self.password(home := desk_home(login), (0, (reissues or {}).get(home, 0)))

    def desk_cookie(self, login: str, session: str, reissues: Mapping[str, int]) -> str:
        proof = self._derive("desk", login, reissues.get(desk_home(login), 0), session)
        return f"{login}:{session}:{proof}"

    def _derive(self, *parts: object) -> str:
        return hmac.digest(self.secret.encode(), "/".join(map(str, parts)).encode(), "sha256").hex()


def desk_home(login: str) -> str:
    """The name that orders about a desk login have in place of a home. It cannot clash, since no
    home's name has a slash.
    """
    return f"desk/{login}"


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
