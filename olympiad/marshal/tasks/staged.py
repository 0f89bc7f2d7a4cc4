"""What the start of a round would release."""

from olympiad.marshal.storage import fresh, share


def to_release(round: str) -> list[str]:
    """The names of the round's tasks and loose files, as the steward has staged them."""
    staged = fresh.path(share.OWN / "staged" / round)
    return sorted(each.name for each in staged.glob("[!.]*"))
