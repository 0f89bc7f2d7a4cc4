"""What goes into the archive. Only what is named here does, so nothing new can leak by itself.

It has no Secret, ConfigMap or variable, and nothing that a contestant's code could have written.
"""

import json
import platform
import re
from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Any

from olympiad.cluster.kube import Access, Object
from olympiad.cluster.readiness.survey import look
from olympiad.cluster.readiness.wait import describe
from olympiad.config.plan.seat_plan import Plan
from olympiad.marshal.hall.model.kube_objects import container_statuses, is_ready
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE
from olympiad.names import GPU_NAMESPACE, MONITORING_NAMESPACE, NAMESPACE, SYSTEM_NAMESPACE

_LOGGED = (SYSTEM_NAMESPACE, GPU_NAMESPACE, "csi-driver-nfs")
_OTHERS = (NAMESPACE, GRADING_NAMESPACE, MONITORING_NAMESPACE, "cert-manager", "kube-system")
"""The namespaces whose logs are left out, since they may hold what contestants wrote, or the
organiser's addresses and tokens.
"""
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("pools", "versions", "history", "recovery"), True),
    "cluster": {"rke2": {"servers", "interface"}, "traefik": True},
    "network": {"pods", "services"},
    "rounds": {"__all__": {"duration", "start", "reset"}},
    "seats": {"count", "cpu", "memory", "disk", "image", "pool", "shm", "scratch"},
    "storage": {"host_path": True, "nfs": {"host", "path", "existing", "format"}},
}
_MOST_LOGS, _LOG_LINES = 60, 300
_HOME = re.compile(r"person-[0-9a-f]{10}[^\s\"']*|(?<=/homes/)[^\"'\n]+")
"""What is blanked out of logs: a home's name, which derives from its owner's, and any path inside a
home.
"""


def scrubbed(text: str) -> str:
    return _HOME.sub("(a home)", text)


def of_this_machine(plan: Plan) -> dict[str, str]:
    programs = {name: version(name) for name in ("olympiad", "pulumi", "pulumi-kubernetes")}
    about = programs | {"python": platform.python_version(), "system": platform.platform()}
    settings = plan.event.model_dump(mode="json", by_alias=True, include=_SETTINGS)
    return {
        "versions.json": _json(about),
        "settings.json": _json(settings | {"hall": plan.headline}),
    }


async def of_the_cluster(plan: Plan, access: Access) -> AsyncIterator[tuple[str, str]]:
    hall = await look(access)
    late = hall.seats([seat.id for seat in plan.seats])
    for seat, why in late.items():
        late[seat] = why._replace(cause=None) if why.state == "crashing" else why
    yield "holdups.txt", "\n".join([*describe(late | dict(hall.helpers(plan))), ""])
    yield "nodes.json", _json([_node(each) for each in hall.nodes])
    logged = []
    for namespace in (*_LOGGED, *_OTHERS):
        start = f"/api/v1/namespaces/{namespace}"
        pods, events = await access.read_all(f"{start}/pods", f"{start}/events")
        yield f"{namespace}/pods.json", _json([_pod(each) for each in pods["items"]])
        yield f"{namespace}/events.json", _json([_event(each) for each in events["items"]])
        logged += [(namespace, pod) for pod in pods["items"] if namespace in _LOGGED]
    async with access.http() as http:
        for namespace, pod in sorted(logged, key=lambda it: is_ready(it[1]))[:_MOST_LOGS]:
            name = pod["metadata"]["name"]
            for container in container_statuses(pod):
                is_down = "waiting" in container.get("state", {})
                asked = {
                    "container": container["name"],
                    "tailLines": _LOG_LINES,
                    "previous": is_down,
                }
                path = f"/api/v1/namespaces/{namespace}/pods/{name}/log"
                if (log := await http.get(path, params=asked, timeout=30)).is_success:
                    yield f"{namespace}/{name}.{container['name']}.log", log.text


def _node(node: Object) -> Object:
    status = node.get("status", {})
    kept = {key: status.get(key) for key in ("allocatable", "conditions", "nodeInfo")}
    return {"labels": node["metadata"].get("labels"), "spec": node.get("spec"), **kept}


def _pod(pod: Object) -> Object:
    """A pod's status without the containers' termination messages, which a contestant's code may
    have written.
    """

    def state(of: Object) -> Object:
        return {kind: {k: v for k, v in it.items() if k != "message"} for kind, it in of.items()}

    containers = [
        {key: each.get(key) for key in ("name", "image", "ready", "restartCount")}
        | {key: state(each.get(key, {})) for key in ("state", "lastState")}
        for each in container_statuses(pod)
    ]
    status = {key: pod.get("status", {}).get(key) for key in ("phase", "reason", "conditions")}
    where = {"name": pod["metadata"]["name"], "node": pod["spec"].get("nodeName")}
    return where | status | {"containers": containers}


def _event(event: Object) -> Object:
    kept = {key: event.get(key) for key in ("lastTimestamp", "count", "type", "reason", "message")}
    return {"about": event["involvedObject"].get("name"), **kept}


def _json(value: object) -> str:
    return json.dumps(value, indent=1) + "\n"
