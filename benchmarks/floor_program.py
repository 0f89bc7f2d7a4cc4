"""The Pulumi program of floor.py. It hands objects to the engine, and does nothing else.

waves.json holds lists of objects. Each list is begun when the last is done.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pulumi.runtime.proto.resource_pb2 import RegisterResourceRequest
from pulumi.runtime.settings import get_monitor

MONITOR: Any = get_monitor()


def register(item: dict[str, Any]) -> None:
    group, metadata = item["apiVersion"], item["metadata"]
    request = RegisterResourceRequest(
        type=f"kubernetes:{'core/v1' if group == 'v1' else group}:{item['kind']}",
        name=f"{metadata.get('namespace')}/{metadata['name']}",
        custom=True,
    )
    request.object.update(item)
    MONITOR.RegisterResource(request)


with ThreadPoolExecutor(32) as threads:
    for wave in json.loads(Path("waves.json").read_text()):
        list(threads.map(register, wave))
