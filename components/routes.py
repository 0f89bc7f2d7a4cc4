"""Hostnames that lead to Services, over HTTPS."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pulumi
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.certificate import secret_name
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.names import APP_LABEL, GATE, NAMESPACE, SYSTEM_NAMESPACE, WORKSTATION

SEATS_INGRESS = "seats"
_ROUTER = "traefik.ingress.kubernetes.io/router"


class Middleware(NamedTuple):
    name: str
    namespace: str


ASK_THE_GATE = Middleware(GATE, NAMESPACE)
SEAT_ERRORS = Middleware("seat-errors", SYSTEM_NAMESPACE)
"""Puts the gate's page in the place of Traefik's, when a seat does not answer."""
SEAT_AWAY = Middleware("seat-away", SYSTEM_NAMESPACE)
"""The middleware that answers every request with the gate's page for a seat that is away."""


class Service(NamedTuple):
    name: str
    namespace: str
    labels: Mapping[str, str] | None = None
    route: str | None = None
    """What the route is called, if the Service has several."""


def route(
    owner: Component,
    name: str,
    event: Event,
    host: str,
    service: Service,
    path: str = "/",
    exact: bool = False,
    after: Sequence[pulumi.Resource] = (),
    fallback: bool = False,
    middlewares: Sequence[Middleware] = (),
) -> net.Ingress:
    """An Ingress for one hostname.

    A `fallback` takes what no other route does: unless it is set to `allowEmptyServices`, Traefik
    drops the route of a seat that has no ready pod.
    """
    rule = _rule(host, service.name, path, "Exact" if exact else "Prefix")
    priority = -1 if fallback else len(path)  # 0 would mean unset.
    middlewares = [SEAT_AWAY] if fallback else middlewares
    return _ingress(name, event, service, [rule], priority, middlewares, owner.child(*after))


def seat_routes(
    owner: Component,
    name: str,
    event: Event,
    seats: Sequence[Seat],
    *after: pulumi.Input[pulumi.Resource],
) -> net.Ingress:
    """One Ingress for all these seats. Traefik makes a route of each rule, as if it stood alone,
    and asks the gate about each request.
    """
    called = Service(SEATS_INGRESS, NAMESPACE, {APP_LABEL: WORKSTATION})
    rules = [_rule(seat.hostname, seat.id, "/", "Prefix") for seat in seats]
    guarded, opts = (SEAT_ERRORS, ASK_THE_GATE), owner.child(*after)
    return _ingress(f"{name}-{SEATS_INGRESS}", event, called, rules, 1, guarded, opts)


def _ingress(
    name: str,
    event: Event,
    called: Service,
    rules: Sequence[net.IngressRuleArgs],
    priority: int,
    middlewares: Sequence[Middleware],
    opts: pulumi.ResourceOptions,
) -> net.Ingress:
    """Make an Ingress, whose requests pass through these middlewares.

    Only an Ingress in the seats' namespace can name the certificate's Secret, which lies there.
    Traefik then serves that certificate for every hostname that it covers, the others' too.
    """
    traefik, to_seats = event.cluster.traefik, called.namespace == NAMESPACE
    annotations = UNAWAITED | {
        f"{_ROUTER}.entrypoints": traefik.entry_point,  # Or it would also answer in plain HTTP.
        f"{_ROUTER}.priority": str(priority),
        f"{_ROUTER}.tls": "true",
    }
    if middlewares:
        annotations[f"{_ROUTER}.middlewares"] = _named(*middlewares)
    tls = net.IngressTLSArgs(hosts=[f"*.{event.about.domain}"], secret_name=secret_name(event.tls))
    return net.Ingress(
        name,
        metadata=meta(called.route or called.name, called.namespace, called.labels, annotations),
        spec=net.IngressSpecArgs(
            ingress_class_name=traefik.ingress_class, rules=rules, tls=[tls] if to_seats else None
        ),
        opts=opts,
    )


def _rule(host: str, service: str, path: str, path_type: str) -> net.IngressRuleArgs:
    backend = net.IngressServiceBackendArgs(
        name=service, port=net.ServiceBackendPortArgs(name="http")
    )
    leads = net.HTTPIngressPathArgs(
        path=path, path_type=path_type, backend=net.IngressBackendArgs(service=backend)
    )
    return net.IngressRuleArgs(host=host, http=net.HTTPIngressRuleValueArgs(paths=[leads]))


def _named(*middlewares: Middleware) -> str:
    return ",".join(f"{each.namespace}-{each.name}@kubernetescrd" for each in middlewares)
