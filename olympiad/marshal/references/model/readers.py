"""Who may read the references."""

from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.model.venue import is_among


def may_read(address: str, state: State, now: float) -> bool:
    """Whether someone could log in from this address: it is the venue's, or bound to a seat."""
    if not (venue := state.spec.login_from) or is_among(address, venue):
        return True
    return is_among(address, filter(None, map(state.clock(now).ip_of, state.spec.places.values())))
