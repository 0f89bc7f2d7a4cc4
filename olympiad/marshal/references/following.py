"""A gate's part: it learns from the steward which references there are."""

import asyncio
from contextlib import suppress

from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.references.model.catalogue import ListReferences

EVERY_SECONDS = 3.0


async def follow_references(view: View) -> None:
    """Keep the view's list up to date. While the steward is away, the last one stays."""
    while True:
        with suppress(NoAnswer, Refused):
            view.references = await ask(view, ListReferences(), 3)
        await asyncio.sleep(EVERY_SECONDS)
