"""The base of the handlers that the pages' scripts call."""

import json
from collections import defaultdict
from typing import Any

from tornado import web

from olympiad.marshal.api.model.request import HandlerFailed
from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.web.handler import Page


class JsonPage(Page):
    """A handler that answers in JSON. A failure has an `error` in the reader's language."""

    NOT_THROUGH = "not through"
    """The name of the text for a request that failed, which says what its reader should do."""

    def given(self, name: str) -> str:
        """A text field of the request's JSON, or an empty string if it is absent."""
        if not isinstance(value := self._field(name) or "", str):
            raise web.HTTPError(400)
        return value

    def given_texts(self, name: str) -> dict[str, str]:
        """A field of the request's JSON that is an object of texts. It is empty if it is absent."""
        value = self._field(name) or {}
        if not (isinstance(value, dict) and all(isinstance(it, str) for it in value.values())):
            raise web.HTTPError(400)
        return value

    def _field(self, name: str) -> object:
        try:
            return json.loads(self.request.body).get(name)
        except (AttributeError, RecursionError, ValueError):
            raise web.HTTPError(400) from None

    def write_error(self, status_code: int, **more: Any) -> None:
        words, error = self.words, more.get("exc_info", (None, None))[1]
        if isinstance(error, Declined):
            self.set_status(409)
            facts = {"outdated": error.word, **error.facts} if isinstance(error, Outdated) else {}
            self.finish({**facts, "error": self.worded(error)})
        elif isinstance(error, Refused | HandlerFailed):
            self.set_status(409)
            self.finish({"error": words["untranslated"].format(why=error)})
        else:
            self.set_status(503 if isinstance(error, OSError) else status_code)
            self.finish({"error": words["log in" if status_code == 403 else self.NOT_THROUGH]})

    def worded(self, refusal: Declined) -> str:
        """A refusal in the reader's language.

        During an upgrade the steward may name a text that this gate lacks, and the English reason
        is then shown.
        """
        if not (text := self.words.get(refusal.word)):
            return self.words["untranslated"].format(why=refusal)
        return text.format_map(defaultdict(str, refusal.facts))

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        if not isinstance(error, Refused | OSError):
            super().log_exception(kind, error, trace)
