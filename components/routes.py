"""A hostname that leads to a Service, over HTTPS."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pulumi
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.certificate import secret_name
from olympiad.config.event import Event
from olympiad.names import GATE, NAMESPACE, SYSTEM_NAMESPACE

_ROUTER = "traefik.ingress.kubernetes.io/router"


class Middleware(NamedTuple):
    name: str
    namespace: str


ASK_THE_GATE = Middleware(GATE, NAMESPACE)
SEAT_ERRORS = Middleware("seat-errors", SYSTEM_NAMESPACE)
"""Puts the gate's page in the place of Traefik's, when a seat does not answer."""
SEAT_AWAY = Middleware("seat-away", SYSTEM_NAMESPACE)
"""Answers every request with that page."""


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
) -> net.Ingress:
    """An Ingress. One to a seat goes through the gate, and names the certificate.

    The others cannot name it from their namespaces, but Traefik serves it for all that it covers.
    A `fallback` takes what no other route does: unless it is set to `allowEmptyServices`, Traefik
    drops the route of a seat that has no ready pod.
    """
    traefik, to_a_seat = event.cluster.traefik, service.namespace == NAMESPACE
    annotations = UNAWAITED | {
        f"{_ROUTER}.entrypoints": traefik.entry_point,  # Or it would also answer in plain HTTP.
        f"{_ROUTER}.priority": "-1" if fallback else str(len(path)),  # 0 would mean unset.
        f"{_ROUTER}.tls": "true",
    }
    if to_a_seat:
        annotations[f"{_ROUTER}.middlewares"] = _named(SEAT_ERRORS, ASK_THE_GATE)
    elif fallback:
        annotations[f"{_ROUTER}.middlewares"] = _named(SEAT_AWAY)
    port = net.ServiceBackendPortArgs(name="http")
    leads = net.HTTPIngressPathArgs(
        path=path,
        path_type="Exact" if exact else "Prefix",
        backend=net.IngressBackendArgs(
            service=net.IngressServiceBackendArgs(name=service.name, port=port)
        ),
    )
    tls = net.IngressTLSArgs(hosts=[host], secret_name=secret_name(event.tls))
    return net.Ingress(
        name,
        metadata=meta(
            service.route or service.name, service.namespace, service.labels, annotations
        ),
        spec=net.IngressSpecArgs(
            ingress_class_name=traefik.ingress_class,
            rules=[
                net.IngressRuleArgs(host=host, http=net.HTTPIngressRuleValueArgs(paths=[leads]))
            ],
            tls=[tls] if to_a_seat else None,
        ),
        opts=owner.child(*after),
    )


def _named(*middlewares: Middleware) -> str:
    return ",".join(f"{each.namespace}-{each.name}@kubernetescrd" for each in middlewares)
