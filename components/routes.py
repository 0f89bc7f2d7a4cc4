"""A hostname that leads to a Service, over HTTPS."""

from collections.abc import Mapping

from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.certificate import secret_name
from olympiad.config.event import Event
from olympiad.names import NAMESPACE


def route(
    owner: Component, name: str, event: Event, host: str, service: str, labels: Mapping[str, str]
) -> net.Ingress:
    traefik = event.cluster.traefik
    annotations = UNAWAITED | {
        # Otherwise the route would also answer in plain HTTP.
        "traefik.ingress.kubernetes.io/router.entrypoints": traefik.entry_point,
        "traefik.ingress.kubernetes.io/router.tls": "true",
    }
    backend = net.IngressServiceBackendArgs(
        name=service, port=net.ServiceBackendPortArgs(name="http")
    )
    everything = net.HTTPIngressPathArgs(
        path="/", path_type="Prefix", backend=net.IngressBackendArgs(service=backend)
    )
    return net.Ingress(
        name,
        metadata=meta(service, NAMESPACE, labels, annotations),
        spec=net.IngressSpecArgs(
            ingress_class_name=traefik.ingress_class,
            rules=[
                net.IngressRuleArgs(
                    host=host, http=net.HTTPIngressRuleValueArgs(paths=[everything])
                )
            ],
            tls=[net.IngressTLSArgs(hosts=[host], secret_name=secret_name(event.tls))],
        ),
        opts=owner.child(),
    )
