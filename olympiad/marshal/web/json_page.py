"""The base of the handlers that the pages' scripts call."""

import json
from typing import Any

from tornado import web

from olympiad.marshal.api.model.request import HandlerFailed
from olympiad.marshal.errors import Refused
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.web.handler import Page
from olympiad.marshal.web.words import WORDS


class JsonPage(Page):
    """A handler that answers in JSON. A failure has an `error` in the reader's language."""

    def given(self, name: str) -> str:
        """A text field of the request's JSON, or an empty string if it is absent."""
        try:
            value = json.loads(self.request.body).get(name) or ""
        except (AttributeError, RecursionError, ValueError):
            raise web.HTTPError(400) from None
        if not isinstance(value, str):
            raise web.HTTPError(400)
        return value

    def write_error(self, status_code: int, **more: Any) -> None:
        words, error = WORDS[self.language], more.get("exc_info", (None, None))[1]
        if isinstance(error, Refused | HandlerFailed):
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
