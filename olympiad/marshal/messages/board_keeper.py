"""A gate's copy of the board, and posting messages to it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.protocol import ENTRY_PREFIX
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.board import (
    MESSAGES,
    Board,
    Declined,
    StaffTicket,
    config_map,
    messages_in,
)
from olympiad.marshal.messages.model.requests import Announce, Answered, AnswerTicket, ListTickets


class BoardKeeper:
    """A method that posts waits for the API server, so call it from a thread.

    Once it has returned, every gate will hear of the message and the journal will have it.
    """

    def __init__(self, state: Callable[[], State | None]) -> None:
        self._state, self._changing = state, threading.Lock()
        self._messages: dict[str, Entry] = {}
        self._board: tuple[object, object, Board] | None = None
        self.routes = [
            Announce.handled_by(self.announce),
            AnswerTicket.handled_by(self.answer),
            ListTickets.handled_by(self.list_tickets),
        ]
        kube.follow(CONFIG_MAPS, self.hear, MESSAGES)

    @property
    def board(self) -> Board:
        if not (state := self._state()):
            raise OSError("the marshal has not started yet")
        messages, made = self._messages, self._board
        if not made or made[0] is not state or made[1] is not messages:
            made = self._board = state, messages, Board(state, messages.values())
        return made[2]

    def list_tickets(self, request: ListTickets) -> list[StaffTicket]:
        tickets = self.board.tickets.values()
        return [each.for_staff() for each in tickets if request.answered_too or not each.answers]

    def announce(self, request: Announce) -> None:
        message = self.board.announce(request.text, request.seat, request.by, time.time())
        self._post_once(message, request.id)

    def answer(self, request: AnswerTicket) -> Answered:
        given = request.ticket, request.text, request.by, time.time()
        self._post_once(message := self.board.answer(*given, to_all=request.to_all), request.id)
        return Answered(message["ticket"], message.get("seat"))

    def post(self, message: Entry) -> None:
        try:
            kube.call("POST", CONFIG_MAPS, config_map(message))
        except HTTPError as error:
            if error.code != 409:
                raise
            raise Declined("beaten", "someone else was first") from None
        with self._changing:  # Its sender sees it at once, before the API server tells of it.
            self._messages = self._messages | {message["id"]: message}

    def _post_once(self, message: Entry, id: str) -> None:
        with suppress(Declined):
            self.post({**message, "id": ENTRY_PREFIX + id})

    def hear(self, config_maps: dict[str, Object]) -> None:
        with self._changing:
            known = self._messages  # A message never changes, so only the new ones are parsed.
            new = messages_in(each for name, each in config_maps.items() if name not in known)
            kept = {name: each for name, each in known.items() if name in config_maps}
            if new or len(kept) < len(known):
                self._messages = kept | {each["id"]: each for each in new}
