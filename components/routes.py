"""A hostname that leads to a Service, over HTTPS."""

from collections.abc import Mapping
from typing import NamedTuple

import pulumi
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.config.event import Event


class Service(NamedTuple):
    name: str
    namespace: str
    labels: Mapping[str, str] | None = None


def route(
    owner: Component,
    name: str,
    event: Event,
    host: str,
    service: Service,
    certificate: str | None,
    *after: pulumi.Resource,
) -> net.Ingress:
    traefik = event.cluster.traefik
    annotations = UNAWAITED | {
        # Otherwise the route would also answer in plain HTTP.
        "traefik.ingress.kubernetes.io/router.entrypoints": traefik.entry_point,
        "traefik.ingress.kubernetes.io/router.tls": "true",
    }
    backend = net.IngressServiceBackendArgs(
        name=service.name, port=net.ServiceBackendPortArgs(name="http")
    )
    everything = net.HTTPIngressPathArgs(
        path="/", path_type="Prefix", backend=net.IngressBackendArgs(service=backend)
    )
    return net.Ingress(
        name,
        metadata=meta(*service, annotations),
        spec=net.IngressSpecArgs(
            ingress_class_name=traefik.ingress_class,
            rules=[
                net.IngressRuleArgs(
                    host=host, http=net.HTTPIngressRuleValueArgs(paths=[everything])
                )
            ],
            tls=[net.IngressTLSArgs(hosts=[host], secret_name=certificate)],
        ),
        opts=owner.child(*after),
    )
