"""How Traefik uses the gate: for its pages, for every request to a seat, and for a seat away.

The references' route is here too, since the gate answers when their server does not.
"""

import pulumi
from pulumi_kubernetes.apiextensions import CustomResource
from pulumi_kubernetes.core import v1 as core

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.routes import ASK_THE_GATE, SEAT_AWAY, SEAT_ERRORS, Service, route
from olympiad.config.stack.event import Event
from olympiad.marshal.hall.model.protocol import PREFIX, STAFF_HEADER
from olympiad.marshal.references.model import catalogue
from olympiad.names import APP_LABEL, GATE, GATE_PORT, STEWARD, SYSTEM_NAMESPACE

_BY_ITS_ADDRESS = {"traefik.ingress.kubernetes.io/service.nativelb": "true"}
"""The annotation that makes Traefik use the Service's own address. Otherwise Traefik would take
turns among all the gates, including a dead one.
"""


def gate_routes(
    owner: Component, name: str, event: Event, nearest: pulumi.Input[bool]
) -> list[pulumi.CustomResource]:
    gate, any_host = Service(GATE, SYSTEM_NAMESPACE), f"*.{event.about.domain}"
    login, away = gate._replace(route="login"), gate._replace(route="away")
    return [
        *_middlewares(owner, name, _service(owner, name, nearest)),
        route(owner, f"{name}-login", event, event.login, login, exact=True),
        route(owner, f"{name}-desk", event, event.desk, gate._replace(route="desk"), exact=True),
        route(owner, f"{name}-wall", event, event.wall, gate._replace(route="wall"), exact=True),
        route(owner, f"{name}-pages", event, any_host, gate, path=f"{PREFIX}/"),
        route(owner, f"{name}-away", event, any_host, away, fallback=True),
        _references(owner, f"{name}-{catalogue.HOST}", event),
    ]


def _references(owner: Component, name: str, event: Event) -> pulumi.CustomResource:
    """The route to the references. Every hall has it, so that adding one takes only a push."""
    service = core.Service(
        name,
        metadata=meta(catalogue.HOST, SYSTEM_NAMESPACE, annotations=UNAWAITED),
        spec=core.ServiceSpecArgs(
            selector={APP_LABEL: STEWARD},
            ports=[core.ServicePortArgs(name="http", port=catalogue.PORT)],
        ),
        opts=owner.child(),
    )
    host, to = f"{catalogue.HOST}.{event.about.domain}", Service(catalogue.HOST, SYSTEM_NAMESPACE)
    return route(owner, name, event, host, to, after=[service], middlewares=[SEAT_ERRORS])


def _service(owner: Component, name: str, nearest: pulumi.Input[bool]) -> core.Service:
    return core.Service(
        name,
        metadata=meta(GATE, SYSTEM_NAMESPACE, annotations=UNAWAITED | _BY_ITS_ADDRESS),
        spec=core.ServiceSpecArgs(
            traffic_distribution=pulumi.Output.from_input(nearest).apply(
                lambda can: "PreferSameNode" if can else "PreferClose"
            ),
            selector={APP_LABEL: GATE},
            ports=[core.ServicePortArgs(name="http", port=GATE_PORT, target_port="http")],
        ),
        opts=owner.child(),
    )


def _middlewares(owner: Component, name: str, gate: core.Service) -> list[CustomResource]:
    def address(path: str) -> pulumi.Output[str]:
        """The gate's URL, by address: the hall must not depend on the cluster's DNS."""
        return gate.spec.apply(lambda spec: f"http://{spec.cluster_ip or GATE}:{GATE_PORT}{path}")

    # Listing the staff's header takes it out of the request before a seat sees it.
    ask = {"address": address("/ask"), "authResponseHeaders": ["Authorization", STAFF_HEADER]}
    service = {"name": GATE, "port": GATE_PORT, "nativeLB": True}
    specs = {
        ASK_THE_GATE: {"forwardAuth": ask},
        SEAT_ERRORS: {"errors": {"status": ["502-504"], "query": "/away", "service": service}},
        # Asked this way, the gate is sent neither the request's path nor its body.
        SEAT_AWAY: {"forwardAuth": {"address": address("/away")}},
    }
    return [
        CustomResource(
            name if middleware == ASK_THE_GATE else f"{name}-{middleware.name}",
            api_version="traefik.io/v1alpha1",
            kind="Middleware",
            metadata=meta(middleware.name, middleware.namespace),
            spec=spec,
            opts=owner.child(gate),
        )
        for middleware, spec in specs.items()
    ]
