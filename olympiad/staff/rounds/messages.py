"""Announcing, and answering contestants, from the organiser's laptop."""

import getpass
from collections.abc import Callable

from olympiad.cluster.kube import Access
from olympiad.cluster.marshal import clock_of
from olympiad.errors import BadInput
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.board import MESSAGES, Board, config_map, messages_in


async def read_board(access: Access) -> tuple[Board, float]:
    """The board, and the cluster's time."""
    state, now = await clock_of(access)
    listing = await access.read(f"{CONFIG_MAPS}?labelSelector={MESSAGES}")
    return Board(state, messages_in(listing["items"])), now


async def announce(access: Access, text: str, seat: str | None) -> Entry:
    return await _publish(access, lambda board, by, now: board.announce(text, seat, by, now))


async def answer(access: Access, ticket: str, text: str, *, to_all: bool) -> Entry:
    return await _publish(
        access, lambda board, by, now: board.answer(ticket, text, by, now, to_all=to_all)
    )


async def _publish(access: Access, write: Callable[[Board, str, float], Entry]) -> Entry:
    board, now = await read_board(access)
    try:
        message = write(board, getpass.getuser(), now)
    except Refused as refusal:
        raise BadInput(str(refusal)) from None
    async with access.http() as http:
        (await http.post(CONFIG_MAPS, json=config_map(message), timeout=30)).raise_for_status()
    return message
