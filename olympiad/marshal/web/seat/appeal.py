"""Showing an earlier round's frozen work in JupyterLab, in the place of the home.

The seat serves the page, and its requests for files are sent here. Nothing is written to a home.
"""

import json
import mimetypes
from base64 import b64decode
from urllib.parse import quote

from tornado import web

from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.protocol import PREFIX
from olympiad.marshal.history.model.requests import ReadFrozen
from olympiad.marshal.web.handler import Page
from olympiad.marshal.web.json_page import JsonPage
from olympiad.marshal.web.seat import door
from olympiad.marshal.web.seat.door import Answer

_CONTENTS, _FILES = "api/contents/", "files/"


def detour(page: Page) -> str | None:
    """Where a request that may reach its seat is to go instead, if anywhere."""
    asked = page.asked
    if not _round(page) or door.is_staff(asked, page.place, page.gate.keys):
        return None
    if not f"{asked.path[1:]}/".startswith((_CONTENTS, _FILES)):
        return None
    return f"{asked.origin}{PREFIX}/frozen{quote(asked.path)}?{asked.uri.partition('?')[2]}"


def _round(page: Page) -> str | None:
    return page.state.clock(page.now).under_appeal(page.now) if page.place.timed else None


class Frozen(JsonPage):
    async def get(self, route: str) -> None:
        if (answer := self.answer()) is not Answer.YES:
            raise web.HTTPError(answer.value)
        if not _round(self):
            raise web.HTTPError(404)
        if route.startswith(_FILES):
            return await self._file(route.removeprefix(_FILES))
        path = f"{route}/".removeprefix(_CONTENTS).strip("/")
        type, format = self.get_argument("type", ""), self.get_argument("format", "")
        model = await self._model(path, self.get_argument("content", "1") == "1", type, format)
        if not model and not path.endswith("/checkpoints"):
            raise web.HTTPError(404)
        self.set_header("Content-Type", "application/json")
        return self.write(model or "[]")

    async def _file(self, path: str) -> None:
        model = json.loads(await self._model(path, True, "file", "base64") or "null")
        if not model or model["type"] != "file":
            raise web.HTTPError(404)
        self.set_header("Content-Type", mimetypes.guess_type(path)[0] or "text/plain")
        self.set_header("Content-Security-Policy", "sandbox")
        self.write(b64decode(model["content"]))

    async def _model(self, path: str, content: bool, type: str, format: str) -> str | None:
        round = _round(self) or ""
        request = ReadFrozen(
            seat=self.seat, round=round, path=path, content=content, type=type, format=format
        )
        return await ask(self.gate.view, request)

    def write_error(self, status_code: int, **more: object) -> None:
        """Answer in the form of JupyterLab's own errors, so that it shows the `message`."""
        match more.get("exc_info"):
            case (_, Refused() | OSError() as error, _):
                self.set_status(409)
                self.finish({"message": str(error)})
            case _:
                self.finish({"message": self._reason})
