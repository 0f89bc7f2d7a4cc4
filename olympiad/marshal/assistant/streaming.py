"""What the chat's handler and the API's share: a reply that is sent as it comes."""

import asyncio
import json
from collections.abc import Coroutine
from typing import Any

from tornado import web

from olympiad.marshal.assistant.proxy import Reply


class Streaming(web.RequestHandler):
    is_streaming = False
    _work: asyncio.Task[Reply] | None = None

    async def unless_left(self, answering: Coroutine[Any, Any, Reply]) -> Reply:
        """Wait for a reply. If the asker goes away, the model stops, and the request ends."""
        self._work = asyncio.create_task(answering)
        try:
            return await self._work
        except asyncio.CancelledError:
            raise web.Finish from None

    def on_connection_close(self) -> None:
        if self._work:
            self._work.cancel()

    def send_event(self, data: object) -> None:
        """Send a server-sent event. A reader that is slow holds up nobody, since none waits."""
        if not self.is_streaming:
            self.is_streaming = True
            self.set_header("Content-Type", "text/event-stream")
            self.request.connection.stream.set_nodelay(True)  # type: ignore[union-attr]
        self.write(f"data: {json.dumps(data)}\n\n")
        self.flush().add_done_callback(lambda sent: sent.cancelled() or sent.exception())
