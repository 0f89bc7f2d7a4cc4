"""Every login and key of an event, derived from its one secret.

Passwords are printed and handed out, so this derivation is a stored format: never change it.
"""

import hmac
from dataclasses import dataclass, field

from olympiad.marshal.hall.model.keys import Keys

MIN_SECRET_LENGTH = 16


@dataclass(frozen=True)
class Keyring:
    secret: str = field(repr=False)

    @property
    def logins(self) -> Keys:
        """The keys from which passwords and cookies derive.

        These are the only keys that the gate gets.
        """
        return Keys(self.key("logins"))

    @property
    def revision(self) -> str:
        """A short text that changes when the secret does, and reveals nothing about it."""
        return self.key("revision")[:8]

    def key(self, purpose: str, owner: str = "") -> str:
        """Derive a key of 256 bits for one purpose, in hexadecimal."""
        return hmac.digest(self.secret.encode(), f"key/{purpose}/{owner}".encode(), "sha256").hex()
