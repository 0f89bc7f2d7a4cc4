"""Giving a login of the desk a new password."""

from olympiad.cluster.kube import Access
from olympiad.cluster.orders import give_order
from olympiad.config.stack.event import Event
from olympiad.errors import BadInput
from olympiad.marshal.clock.model.seat_orders import Reissue
from olympiad.marshal.hall.model.keys import Keys, desk_home


async def reissue(access: Access, event: Event, login: str, keys: Keys, reason: str) -> str:
    """End a desk login's sessions. Returns its new password."""
    if login not in event.staff:
        raise BadInput(f"the desk has no login {login}; it has: {', '.join(event.staff) or 'none'}")
    state, _ = await give_order(access, Reissue(home=desk_home(login), reason=reason))
    return keys.desk_password(login, state.recorded.reissues)
