"""The base of the handlers that pages' scripts call, and posting a message for them."""

import asyncio
import json
from typing import Any
from urllib.error import HTTPError

from tornado import web

from olympiad.marshal import kube
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.board import Declined, config_map
from olympiad.marshal.web.handler import Page
from olympiad.marshal.web.words import WORDS


class JsonPage(Page):
    """A failure is answered with `error`, in words for whoever is reading."""

    def given(self, name: str) -> str:
        """A field of the request's JSON, or empty."""
        try:
            value = json.loads(self.request.body).get(name) or ""
        except (AttributeError, RecursionError, ValueError):
            raise web.HTTPError(400) from None
        if not isinstance(value, str):
            raise web.HTTPError(400)
        return value

    async def publish(self, message: Entry) -> None:
        """Once this returns, every gate will hear of it and the journal will have it."""
        try:
            await asyncio.to_thread(kube.call, "POST", CONFIG_MAPS, config_map(message))
        except HTTPError as error:
            if error.code != 409:
                raise
            raise Declined("beaten", "someone else was first") from None
        self.gate.view.add_message(message)

    def write_error(self, status_code: int, **more: Any) -> None:
        words, error = WORDS[self.language], more.get("exc_info", (None, None))[1]
        if isinstance(error, Refused):
            self.set_status(409)
            self.finish(
                {"error": words[error.args[0]] if isinstance(error, Declined) else str(error)}
            )
        else:
            self.set_status(503 if isinstance(error, OSError) else status_code)
            self.finish({"error": words["log in" if status_code == 403 else "not through"]})

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        if not isinstance(error, Refused | OSError):
            super().log_exception(kind, error, trace)
