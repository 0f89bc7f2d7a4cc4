"""A gate's copy of the board, and posting messages to it."""

import threading
import time
from collections.abc import Callable
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.announcements import StaffAnnouncement
from olympiad.marshal.messages.model.board import MESSAGES, Board, config_map, messages_in
from olympiad.marshal.messages.model.requests import (
    Announce,
    AnswerTicket,
    ClaimTicket,
    ListAnnouncements,
    ListTickets,
    ReadTicket,
    WithdrawAnnouncement,
)
from olympiad.marshal.messages.model.tickets import StaffTicket

_MOST_TRIES = 20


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
            ClaimTicket.handled_by(self.claim),
            ListAnnouncements.handled_by(
                lambda _: [*self.board.announcements.for_staff().values()]
            ),
            WithdrawAnnouncement.handled_by(self.withdraw),
            ReadTicket.handled_by(lambda it: self.board.ticket(it.ticket).for_staff()),
            ListTickets.handled_by(self.list_tickets),
        ]
        kube.follow(CONFIG_MAPS, self.hear, MESSAGES)

    @property
    def board(self) -> Board:
        state, messages, made = self._known_state(), self._messages, self._board
        if not made or made[0] is not state or made[1] is not messages:
            made = self._board = state, messages, Board(state, messages.values())
        return made[2]

    def list_tickets(self, request: ListTickets) -> list[StaffTicket]:
        tickets = self.board.tickets.values()
        return [each.for_staff() for each in tickets if request.answered_too or not each.answers]

    def announce(self, request: Announce) -> StaffAnnouncement:
        given = request.text, request.seat, request.by, time.time()
        message, board = self._settle(
            lambda board: board.announce(
                *given, request=request.id, seen=request.seen, versions=request.versions
            )
        )
        return board.announcements.for_staff()[message["id"]]

    def withdraw(self, request: WithdrawAnnouncement) -> StaffAnnouncement:
        given = request.announcement, request.by, time.time()
        message, board = self._settle(lambda board: board.announcements.withdraw(*given))
        return board.announcements.for_staff()[message["announcement"]]

    def claim(self, request: ClaimTicket) -> StaffTicket:
        given = request.ticket, request.by, time.time(), request.instead_of
        _, board = self._settle(lambda board: board.claim(*given))
        return board.ticket(request.ticket).for_staff()

    def answer(self, request: AnswerTicket) -> StaffTicket:
        given = request.ticket, request.text, request.by, time.time()
        _, board = self._settle(
            lambda board: board.answer(*given, to_all=request.to_all, seen=request.seen)
        )
        return board.ticket(request.ticket).for_staff()

    def post(self, message: Entry) -> None:
        """Post a contestant's message, unless it is on the board already."""
        if self._put(message) != message:
            raise Declined("beaten", "someone else was first")

    def _settle(self, write: Callable[[Board], Entry]) -> tuple[Entry, Board]:
        """Post the message that `write` makes from the board. Return it and the new board.

        This gate may not have heard of the latest messages. If one of them has taken the id,
        `write` is called again with a board that has that message.
        """
        board, learnt = self.board, dict[str, Entry]()
        for _ in range(_MOST_TRIES):
            message = write(board)
            learnt[message["id"]] = self._put(message)
            board = Board(self._known_state(), (self._messages | learnt).values())
            if learnt[message["id"]] == message:
                return message, board
        raise Declined("beaten", "someone else was first")

    def _put(self, message: Entry) -> Entry:
        """Store a message and return it. If another has taken its id, return that one instead."""
        if known := self._messages.get(id := message["id"]):
            return known
        try:
            kube.call("POST", CONFIG_MAPS, config_map(message))
        except HTTPError as error:
            if error.code != 409:
                raise
            (message,) = messages_in([kube.call("GET", f"{CONFIG_MAPS}/{id}")])
        with self._changing:  # Its sender sees it at once, before the API server tells of it.
            self._messages = self._messages | {id: message}
        return message

    def _known_state(self) -> State:
        if not (state := self._state()):
            raise OSError("the marshal has not started yet")
        return state

    def hear(self, config_maps: dict[str, Object]) -> None:
        with self._changing:
            known = self._messages  # A message never changes, so only the new ones are parsed.
            new = messages_in(each for name, each in config_maps.items() if name not in known)
            kept = {name: each for name, each in known.items() if name in config_maps}
            if new or len(kept) < len(known):
                self._messages = kept | {each["id"]: each for each in new}
