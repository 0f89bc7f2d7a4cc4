"""The steward's `export`, by Kubernetes' `exec` protocol.

lightkube speaks that too, but takes over twice the processor time for each byte, which would be
most of a collection's time.
"""

import json
from typing import BinaryIO
from urllib.parse import urlencode

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from websockets.typing import Subprotocol

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from olympiad.names import STEWARD
from olympiad.prose import printable

_PROTOCOL = Subprotocol("v4.channel.k8s.io")
_STDOUT, _STATUS = b"\1", b"\3"
"""A message's first byte. Any other is standard error's."""


async def download(
    access: Access, into: BinaryIO, name: str = "export", /, **arguments: object
) -> None:
    """Stream what one of the steward's commands writes. An OSError is one that `into` raised."""
    said, status = bytearray(), bytearray()
    try:
        async with await _start(access, name, arguments) as socket:
            while not _is_whole(status):
                message = await socket.recv(decode=False)
                if message.startswith(_STDOUT):
                    into.write(memoryview(message)[1:])
                else:
                    (status if message.startswith(_STATUS) else said).extend(message[1:])
    except WebSocketException as error:
        raise ClusterAway(f"the connection to the steward failed: {error}") from None
    if (end := json.loads(status)).get("status") != "Success":
        lines = said.decode(errors="replace").splitlines() or [end.get("message", "it failed")]
        raise OlympiadError("\n  ".join(map(printable, lines[-25:])))


async def _start(access: Access, name: str, arguments: object) -> ClientConnection:
    pod, config = (await marshal.ready_pods(access, STEWARD))[0], access.config
    async with access.http() as http:  # It knows every way to log in that a kubeconfig can name.
        asked = (await http.get(f"{OWN_PODS}/{pod}")).raise_for_status().request
    command = ["python", "-m", "olympiad.marshal", name, json.dumps(arguments)]
    query = urlencode({"command": command, "stdout": "true", "stderr": "true"}, doseq=True)
    address = f"ws{str(asked.url).removeprefix('http')}/exec?{query}"
    try:
        return await connect(
            address,
            ssl=access.trust() if asked.url.scheme == "https" else None,
            proxy=access.proxy or True,
            additional_headers=[(k, v) for k, v in asked.headers.items() if k == "authorization"],
            subprotocols=[_PROTOCOL],
            compression=None,
            open_timeout=30,
            ping_timeout=120,  # The answer waits behind all the data that is on its way.
            close_timeout=1,
        )
    except OSError as error:
        raise ClusterAway(f"the cluster at {config.cluster.server} failed: {error!r}") from None


def _is_whole(status: bytearray) -> bool:
    """A long one comes in several messages."""
    try:
        return bool(status) and isinstance(json.loads(status), dict)
    except ValueError:
        return False
