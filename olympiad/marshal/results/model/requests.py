"""What the staff may ask of the steward about the results."""

from olympiad.marshal.grading.model.requests import Signed
from olympiad.marshal.results.model.rulebook import Rulebook


class SealResults(Signed[int]):
    """Record a final table in the journal. The reply is the number of its version.

    Sealing the same table again changes nothing. Any other version than the first needs a reason.
    """

    rounds: list[str]
    sha256: str
    """The checksum of the table that the sender saw. It is refused if the hall's now differs."""


class AdoptRulebook(Signed[list[str]]):
    """Change the rules of rounds that have ended. The reply names those whose rules differed."""

    rounds: list[str]
    rulebook: Rulebook
