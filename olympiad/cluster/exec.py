"""Running a command in one of our own pods, with a stream for its standard input.

lightkube's `exec` hears nothing until it has sent everything, so it would lose the reason why a
command ended early.
"""

import asyncio
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

from httpx2.websockets import HTTPXWSException

from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.kube_objects import OWN_PODS

_STDIN, _STDOUT, _STDERR, _STATUS = range(4)
_CLOSE_STDIN = bytes((255, _STDIN))
_FAILED = b"\0"
_DRAINING = ("sh", "-c", '"$@" || { s=$?; printf "\\0" >&2; cat >/dev/null; exit $s; }', "sh")
"""containerd never reports the end of a command that has left its input unread. So a shell says on
standard error that it failed, and reads what is already on its way."""


class Done(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


async def execute(
    access: Access, pod: str, command: Sequence[str], stdin: Iterable[bytes] = ()
) -> Done:
    asked = {"command": [*_DRAINING, *command], "stdin": "true", "stdout": "true", "stderr": "true"}
    heard = {_STDOUT: bytearray(), _STDERR: bytearray(), _STATUS: bytearray()}
    pieces = takewhile(lambda _: _FAILED not in heard[_STDERR], stdin)
    async with (
        access.http() as http,
        http.websocket(
            f"{OWN_PODS}/{pod}/exec",
            params=asked,
            subprotocols=["v5.channel.k8s.io"],
            keepalive_ping_interval_seconds=None,  # Its answer would wait behind the stream.
        ) as link,
    ):
        # An error that passed through the link's own tasks would come out as a group.
        sending, hearing = map(asyncio.create_task, (_send(link, pieces), _hear(link, heard)))
        await asyncio.wait([sending, hearing], return_when=asyncio.FIRST_COMPLETED)
        if sending.done() and not sending.exception():
            await asyncio.wait([hearing])
        for task in (sending, hearing):
            task.cancel()
    if sending.done() and not sending.cancelled():
        sending.result()
    if not (done := hearing.result()):
        raise OlympiadError(f"the connection to {pod} was lost")
    return done


async def _send(link: Any, stdin: Iterable[bytes]) -> None:
    with suppress(HTTPXWSException):  # `_hear` learns why.
        for piece in stdin:
            await link.send_bytes(bytes([_STDIN]) + piece)
        await link.send_bytes(_CLOSE_STDIN)


async def _hear(link: Any, heard: dict[int, bytearray]) -> Done | None:
    try:
        while not heard[_STATUS]:
            message = await link.receive_bytes()
            heard[message[0]] += message[1:]
    except HTTPXWSException:
        return None
    end = json.loads(heard[_STATUS])
    causes = end.get("details", {}).get("causes", ())
    codes = (int(each["message"]) for each in causes if each.get("reason") == "ExitCode")
    status = 0 if end["status"] == "Success" else next(codes, 1)
    errors = heard[_STDERR].replace(_FAILED, b"").decode(errors="replace") or end.get("message", "")
    return Done(status, bytes(heard[_STDOUT]), errors)
