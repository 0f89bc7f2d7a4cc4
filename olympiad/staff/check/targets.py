"""What a seat is made to try to reach. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass

from olympiad.cluster.readiness.survey import Survey
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.assistant import api_address
from olympiad.marshal.assistant.model.settings import API_PORT, CHAT_PORT
from olympiad.marshal.hall.model.hall_spec import SEAT_PORT

Target = tuple[str, str, int]
"""`tcp` or `dns`, a host and a port."""


@dataclass(frozen=True)
class Targets:
    closed: dict[str, Target]
    allowed: dict[str, Target]
    untried: list[str]
    """The allowed destinations that cannot be tried, since they are UDP or whole networks."""


def targets_of(event: Event, seat: Seat, hall: Survey | None) -> Targets:
    network = event.network
    host, _, port = network.outside.partition(":")
    online = {
        "the internet": ("tcp", host, int(port)),
        "DNS": ("dns", str(network.services[10]), 53),
    }
    closed = {"the API server": ("tcp", str(network.services[1]), 443)}
    if nfs := event.storage.nfs:
        closed["NFS"] = ("tcp", nfs.host, 2049)
    closed |= _in_the_cluster(seat, hall) if hall else ()

    allowed: dict[str, Target] = {}
    untried = []
    for each in (*network.allow, *seat.spec.allow):
        if each.protocol == "TCP" and each.cidr.num_addresses == 1:
            address = str(each.cidr.network_address)
            allowed |= {f"{each.name} on {port}": ("tcp", address, port) for port in each.ports}
        else:
            untried.append(each.name)
    if event.assistant:
        address, limits = str(api_address(network.services)), event.assistant_limits(seat.role)
        closed["the assistant's port for the ingress"] = ("tcp", address, CHAT_PORT)
        api = {"the assistant's API": ("tcp", address, API_PORT)}
        (allowed if limits and limits.api else closed).update(api)
    (allowed if seat.spec.internet else closed).update(online)
    closed = {name: target for name, target in closed.items() if target not in allowed.values()}
    return Targets(closed, allowed, untried)


def _in_the_cluster(seat: Seat, hall: Survey) -> Iterator[tuple[str, Target]]:
    if not (worker := hall.seat_pods.get(seat.id, {}).get("status", {}).get("hostIP")):
        return
    yield "its worker", ("tcp", worker, 10250)
    yield "the ingress", ("tcp", worker, 443)
    others = (pod["status"] for name, pod in hall.seat_pods.items() if name != seat.id)
    # Traffic within a worker and between workers takes different paths.
    for near, address in {
        s["hostIP"] == worker: s["podIP"] for s in others if "podIP" in s
    }.items():
        yield f"a seat on {'its own' if near else 'another'} worker", ("tcp", address, SEAT_PORT)
