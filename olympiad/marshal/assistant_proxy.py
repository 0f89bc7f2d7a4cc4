"""The proxy between the seats and the assistant's model. This file only wires it up."""

import asyncio
import os
import signal
from pathlib import Path

from olympiad.marshal.assistant import serving
from olympiad.marshal.assistant.model.settings import API_PORT, CHAT_PORT
from olympiad.marshal.assistant.proxy import Proxy
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.protocol import METRICS_PORT

SECRETS = Path("/run/marshal")


async def main() -> None:
    view, keys = View(os.environ["WORKER"]), Keys((SECRETS / "key").read_text())
    proxy = Proxy(view, keys, serving.OwnServers(), (SECRETS / "endpoint").read_text())
    while not view.state:
        await asyncio.sleep(0.1)
    serving.metrics_server(proxy).listen(METRICS_PORT)
    serving.api_server(proxy).listen(API_PORT)
    serving.chat_server(proxy).listen(CHAT_PORT)
    sending, told_to_stop = asyncio.create_task(proxy.accounts.keep_sending()), asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, told_to_stop.set)
    await told_to_stop.wait()
    await proxy.stop()
    sending.cancel()
