"""The hall's namespaces, closed in both directions, and the few flows that are let through."""

from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, LabelSelectorRequirementArgs
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import Component, meta
from olympiad.components.workstation.pod import PORT
from olympiad.config.cluster import Traefik
from olympiad.config.network import Destination
from olympiad.names import APP_LABEL, NAMESPACE, SYSTEM_NAMESPACE, WORKSTATION

_SEATS = LabelSelectorArgs(match_labels={APP_LABEL: WORKSTATION})


@dataclass(frozen=True)
class PerimeterArgs:
    traefik: Traefik
    allow: tuple[Destination, ...]


class Perimeter(Component):
    closed: list[net.NetworkPolicy]
    """Whatever runs in the namespaces depends on these, so that it is never open."""

    def __init__(
        self, name: str, args: PerimeterArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        self.closed = [
            self._closed_namespace(f"{name}-seats", NAMESPACE, "restricted"),
            # Making the homes takes root and a folder of the host.
            self._closed_namespace(f"{name}-system", SYSTEM_NAMESPACE, "privileged"),
        ]
        flows = {"ingress-to-seats": _from_traefik(args.traefik)}
        flows |= {f"seats-to-{allowed.name}": _to(allowed) for allowed in args.allow}
        for flow, spec in flows.items():
            net.NetworkPolicy(
                f"{name}-{flow}",
                metadata=meta(flow, NAMESPACE),
                spec=spec,
                opts=self.child(*self.closed),
            )
        self.register_outputs({})

    def _closed_namespace(self, name: str, namespace: str, security: str) -> net.NetworkPolicy:
        created = core.Namespace(
            name,
            metadata=meta(namespace, labels={"pod-security.kubernetes.io/enforce": security}),
            opts=self.child(),
        )
        return net.NetworkPolicy(
            f"{name}-closed",
            metadata=meta("closed", namespace),
            spec=net.NetworkPolicySpecArgs(
                pod_selector=LabelSelectorArgs(), policy_types=["Ingress", "Egress"]
            ),
            opts=self.child(created),
        )


def _from_traefik(traefik: Traefik) -> net.NetworkPolicySpecArgs:
    named = LabelSelectorRequirementArgs(
        key=APP_LABEL, operator="In", values=["rke2-traefik", "traefik"]
    )
    peer = net.NetworkPolicyPeerArgs(
        namespace_selector=LabelSelectorArgs(
            match_labels={"kubernetes.io/metadata.name": traefik.namespace}
        ),
        pod_selector=LabelSelectorArgs(match_expressions=[named]),
    )
    rule = net.NetworkPolicyIngressRuleArgs(
        from_=[peer], ports=[net.NetworkPolicyPortArgs(port=PORT, protocol="TCP")]
    )
    return net.NetworkPolicySpecArgs(pod_selector=_SEATS, policy_types=["Ingress"], ingress=[rule])


def _to(destination: Destination) -> net.NetworkPolicySpecArgs:
    rule = net.NetworkPolicyEgressRuleArgs(
        to=[net.NetworkPolicyPeerArgs(ip_block=net.IPBlockArgs(cidr=str(destination.cidr)))],
        ports=[
            net.NetworkPolicyPortArgs(port=port, protocol=destination.protocol)
            for port in destination.ports
        ],
    )
    return net.NetworkPolicySpecArgs(pod_selector=_SEATS, policy_types=["Egress"], egress=[rule])
