"""Serving one file of a hand-in to a juror, so that no browser runs it as a page of the desk."""

from posixpath import basename
from urllib.parse import quote

from tornado import web

from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.marking.model.requests import ReadHandedIn
from olympiad.marshal.web.desk.desk import DeskApi


class HandedInFile(DeskApi):
    async def get(self) -> None:
        if "script" not in self._may:
            raise web.HTTPError(403)
        hand_in, path = self.get_argument("handIn"), self.get_argument("path", strip=False)
        start = 0
        while piece := await ask(
            self.gate.view, ReadHandedIn(hand_in=hand_in, path=path, start=start)
        ):
            if not start:
                self._describe(path)
            start += len(piece)
            self.write(piece)
            await self.flush()
        if not start:
            self._describe(path)

    def _describe(self, path: str) -> None:
        """Set the headers so that a PDF is shown, in a frame if need be, and all else is saved."""
        is_pdf = path.lower().endswith(".pdf")
        how, name = "inline" if is_pdf else "attachment", quote(basename(path), safe="")
        self.set_header("Content-Type", "application/pdf" if is_pdf else "application/octet-stream")
        self.set_header("Content-Disposition", f"{how}; filename*=UTF-8''{name}")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header(
            "Content-Security-Policy", "frame-ancestors 'self'" if is_pdf else "sandbox"
        )
