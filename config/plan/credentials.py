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
        """The part that the gate is trusted with."""
        return Keys(self.key("logins"))

    @property
    def revision(self) -> str:
        """Changes with the secret, and gives nothing away."""
        return self.key("revision")[:8]

    def key(self, purpose: str, owner: str = "") -> str:
        """256 bits, in hex."""
        return hmac.digest(self.secret.encode(), f"key/{purpose}/{owner}".encode(), "sha256").hex()
