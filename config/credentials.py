"""Every login of an event, derived from its one secret.

Passwords are printed and handed out, so this derivation is a stored format: never change it.
"""

import hashlib
import hmac
from dataclasses import dataclass, field

MIN_SECRET_LENGTH = 16
_ALPHABET = "acdefhjkmnprtuvwxy3479"  # Nothing that is taken for something else on paper.


@dataclass(frozen=True)
class Login:
    password: str = field(repr=False)
    hashed_password: str = field(repr=False)
    cookie_secret: str = field(repr=False)
    revision: str
    """Changes whenever the rest does, and gives none of it away."""


@dataclass(frozen=True)
class Keyring:
    secret: str = field(repr=False)

    def login(self, seat: str) -> Login:
        password = _spell(self._derive("password", seat))
        salt = self._derive("salt", seat).hex()[:16]
        # Jupyter's format. A slow hash would add nothing: the password is 53 random bits, and
        # the hash is shown only to the seat that it opens.
        digest = hashlib.sha256(f"{password}{salt}".encode()).hexdigest()
        return Login(
            password=password,
            hashed_password=f"sha256:{salt}:{digest}",
            cookie_secret=self._derive("cookie", seat).hex(),
            revision=self._derive("revision", seat).hex()[:8],
        )

    def key(self, purpose: str, owner: str = "") -> str:
        """256 bits, in hex."""
        return self._derive(f"key/{purpose}", owner).hex()

    def _derive(self, purpose: str, seat: str) -> bytes:
        return hmac.digest(self.secret.encode(), f"{purpose}/{seat}".encode(), "sha256")


def _spell(key: bytes) -> str:
    number, base = int.from_bytes(key), len(_ALPHABET)
    letters = "".join(_ALPHABET[number // base**place % base] for place in range(12))
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"
