"""The proxy's accounts of all seats, and getting each exchange to the share.

The proxy mounts nothing of the share, since contestants' programs talk to it. An exchange waits on
its pod's disk until the steward has it.
"""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress

from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.assistant.model import exchange
from olympiad.marshal.assistant.model.account import Account
from olympiad.marshal.assistant.model.exchange import Exchange
from olympiad.marshal.assistant.model.requests import KeepExchanges, ReadAccount
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.journal import journal_queue

_BATCH = 50
MOST_UNSENT = 1000
"""While so many exchanges wait for the steward, no more are made."""


class Accounts:
    def __init__(self, view: View) -> None:
        self._view, self._folder = view, journal_queue.SCRATCH / "exchanges"
        self._folder.mkdir(exist_ok=True)
        left_over = exchange.read(path.read_bytes() for path in self._folder.iterdir())
        self.unsent = {each.id: each for each in left_over}
        self._known: dict[tuple[str, str], Account] = {}
        self._loading = defaultdict[str, asyncio.Lock](asyncio.Lock)

    async def of(self, round: str, home: str) -> Account:
        """A seat's account. The first time, it is read from the share."""
        async with self._loading[home]:
            if (round, home) not in self._known:
                unsent = [it for it in self.unsent.values() if (it.round, it.home) == (round, home)]
                try:
                    account = await ask(self._view, ReadAccount(round=round, home=home), 20)
                except (OSError, Refused) as error:
                    raise Declined("assistant away", f"the share is away: {error}") from None
                self._known = {key: it for key, it in self._known.items() if key[1] != home}
                self._known[round, home] = account.add(unsent)
            return self._known[round, home]

    def add(self, account: Account, made: Exchange) -> None:
        account.add([made])
        self.unsent[made.id] = made
        with suppress(OSError):  # If the disk is full, it is sent from memory all the same.
            (self._folder / made.id).write_bytes(made.line())

    async def send(self) -> None:
        """Send what waits. If the steward is away, it stays for the next time."""
        while batch := list(self.unsent.values())[:_BATCH]:
            try:
                await ask(self._view, KeepExchanges(exchanges=batch), 10)
            except (OSError, Refused) as error:
                logging.warning("%d exchanges wait for the steward: %s", len(self.unsent), error)
                await asyncio.sleep(1)
                return
            for each in batch:
                self.unsent.pop(each.id, None)
                (self._folder / each.id).unlink(missing_ok=True)

    async def keep_sending(self) -> None:
        while True:
            await self.send()
            await asyncio.sleep(0.2)
