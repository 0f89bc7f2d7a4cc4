"""HTTPS: the hall's one certificate, and a hostname that leads to a Service."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.config.event import Event, Tls
from olympiad.names import NAMESPACE

_CERTIFICATE = "wildcard"


def certificate(owner: Component, name: str, tls: Tls, *after: pulumi.Resource) -> core.Secret:
    return core.Secret(
        name,
        metadata=meta(_CERTIFICATE, NAMESPACE),
        type="kubernetes.io/tls",
        string_data=pulumi.Output.secret(
            {"tls.crt": tls.certificate.read_text(), "tls.key": tls.key.read_text()}
        ),
        opts=owner.child(*after),
    )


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
            tls=[net.IngressTLSArgs(hosts=[host], secret_name=_CERTIFICATE)],
        ),
        opts=owner.child(),
    )
