"""The hall's namespaces, closed in both directions, and the few flows that are let through."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from ipaddress import IPv4Network, collapse_addresses

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, LabelSelectorRequirementArgs
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import Component, meta
from olympiad.components.workstation.pod import PORT
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Traefik
from olympiad.config.stack.sections.network import Destination
from olympiad.config.stack.sections.roles import RoleSpec
from olympiad.config.stack.values.addresses import address_of
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.assistant.model.settings import (
    API_PORT,
    CHAT_PORT,
    MODEL_SERVER,
    PROXY,
    SERVER_PORT,
)
from olympiad.marshal.hall.model.protocol import (
    ENDPOINT_LABEL,
    GRADING_NAMESPACE,
    METRICS_PORT,
    PROBE_PORT,
    WARDEN_PORT,
)
from olympiad.marshal.references.model import catalogue
from olympiad.names import (
    ADDON_NAMESPACE,
    APP_LABEL,
    GATE,
    GATE_PORT,
    NAMESPACE,
    ROLE_LABEL,
    STEWARD,
    SYSTEM_NAMESPACE,
    TRAEFIK_NAMES,
    WARDEN,
    WORKSTATION,
)

_SEATS = LabelSelectorArgs(match_labels={APP_LABEL: WORKSTATION})
_NOT_PUBLIC = ("10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16")
_Egress = net.NetworkPolicyEgressRuleArgs


@dataclass(frozen=True)
class PerimeterArgs:
    event: Event
    roles: Mapping[str, RoleSpec]


class Perimeter(Component):
    closed: list[net.NetworkPolicy]
    """Whatever runs in the namespaces depends on these, so that it is never open."""

    def __init__(
        self, name: str, args: PerimeterArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        self.closed = [
            self._closed_namespace(f"{name}-seats", NAMESPACE, "restricted"),
            # Making the homes, and fencing a worker, take root and a folder of the host.
            self._closed_namespace(f"{name}-system", SYSTEM_NAMESPACE, "privileged"),
            self._closed_namespace(f"{name}-grading", GRADING_NAMESPACE, "restricted"),
        ]
        if args.event.addons:
            self.closed.append(
                self._closed_namespace(f"{name}-addons", ADDON_NAMESPACE, "baseline")
            )
        flows = {
            NAMESPACE: _flows,
            SYSTEM_NAMESPACE: _marshals_flows,
            GRADING_NAMESPACE: _scorers_flows,
            ADDON_NAMESPACE: _addons_flows,
        }
        for namespace, flows_in in flows.items():
            for flow, spec in flows_in(args):
                net.NetworkPolicy(
                    f"{name}-{flow}",
                    metadata=meta(flow, namespace),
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


def _flows(args: PerimeterArgs) -> Iterator[tuple[str, net.NetworkPolicySpecArgs]]:
    yield "ingress-to-seats", _in(_SEATS, PORT, _traefik(args.event.cluster.traefik))
    yield "gate-to-seats", _in(_SEATS, PORT, _pods(SYSTEM_NAMESPACE, APP_LABEL, [GATE]))
    for allowed in args.event.network.allow:
        yield f"seats-to-{allowed.name}", _out(_SEATS, _to(allowed))
    for role, spec in args.roles.items():
        seats = LabelSelectorArgs(match_labels={APP_LABEL: WORKSTATION, ROLE_LABEL: role})
        for allowed in spec.allow:
            yield f"role.{role}.to.{allowed.name}", _out(seats, _to(allowed))
        if spec.internet:
            yield f"role.{role}.online", _out(seats, _to_dns(), _to_the_internet(args.event))
        if (limits := args.event.assistant_limits(role)) and limits.api:
            yield f"role.{role}.asks", _out(seats, _to_the_assistant())


def _marshals_flows(args: PerimeterArgs) -> Iterator[tuple[str, net.NetworkPolicySpecArgs]]:
    apps = (GATE, STEWARD, WARDEN)
    gate, steward, warden = (LabelSelectorArgs(match_labels={APP_LABEL: app}) for app in apps)
    traefik = _traefik(args.event.cluster.traefik)
    yield "ingress-to-gate", _in(gate, GATE_PORT, traefik)
    yield "ingress-to-references", _in(steward, catalogue.PORT, traefik)
    # The gate admits seats to its probe port, so that only a seat's own policy stops it from
    # connecting. That is what the isolation test checks.
    yield "seats-to-probe", _in(gate, PROBE_PORT, _pods(NAMESPACE, APP_LABEL, [WORKSTATION]))
    # A policy cannot name the API server, whose address and port differ between clusters.
    anywhere = _Egress(ports=[net.NetworkPolicyPortArgs(port=1, end_port=65535, protocol="TCP")])
    yield "gate-to-api-and-seats", _out(gate, anywhere)
    yield "steward-to-api", _out(steward, anywhere)
    # The staff's commands need no rule: Kubernetes forwards them to the pod's own loopback.
    gates = _pods(SYSTEM_NAMESPACE, APP_LABEL, [GATE])
    yield "gate-to-steward", _in(steward, Server.STEWARD.value, gates)
    yield "gate-to-steward-heavy", _in(steward, Server.HEAVY.value, gates)
    # A cluster's own Prometheus may be in any namespace. No seat may send there.
    any_pod = net.NetworkPolicyPeerArgs(namespace_selector=LabelSelectorArgs())
    yield "prometheus-to-steward", _in(steward, METRICS_PORT, any_pod)
    yield "warden-to-api-and-wardens", _out(warden, anywhere)
    yield (
        "wardens-to-warden",
        _in(warden, WARDEN_PORT, _pods(SYSTEM_NAMESPACE, APP_LABEL, [WARDEN])),
    )
    if args.event.assistant:
        proxy, servers = (
            LabelSelectorArgs(match_labels={APP_LABEL: app}) for app in (PROXY, MODEL_SERVER)
        )
        proxies = _pods(SYSTEM_NAMESPACE, APP_LABEL, [PROXY])
        seats = _pods(NAMESPACE, APP_LABEL, [WORKSTATION])
        scorers = _pods(GRADING_NAMESPACE, ENDPOINT_LABEL, [PROXY])
        yield "ingress-to-assistant", _in(proxy, CHAT_PORT, _traefik(args.event.cluster.traefik))
        yield "seats-to-assistant", _in(proxy, API_PORT, seats)
        yield "scorers-to-assistant", _in(proxy, API_PORT, scorers)
        yield "prometheus-to-assistant", _in(proxy, METRICS_PORT, any_pod)
        yield "assistant-to-api-and-model", _out(proxy, anywhere, _to_dns())
        yield "assistant-to-model-servers", _in(servers, SERVER_PORT, proxies)
        yield "assistant-to-steward", _in(steward, Server.STEWARD.value, proxies)
        yield "assistant-to-steward-heavy", _in(steward, Server.HEAVY.value, proxies)


def _scorers_flows(args: PerimeterArgs) -> Iterator[tuple[str, net.NetworkPolicySpecArgs]]:
    """Yield a policy for each allowed destination, for the scorers that have its label.

    The steward labels only a scorer whose task names a destination, and never a run.
    """
    for allowed in args.event.network.allow:
        scorers = LabelSelectorArgs(match_labels={ENDPOINT_LABEL: allowed.name})
        yield f"scorers.to.{allowed.name}", _out(scorers, _to(allowed))
    if args.event.assistant:
        scorers = LabelSelectorArgs(match_labels={ENDPOINT_LABEL: PROXY})
        yield f"scorers.to.{PROXY}", _out(scorers, _to_the_assistant())


def _addons_flows(args: PerimeterArgs) -> Iterator[tuple[str, net.NetworkPolicySpecArgs]]:
    """An add-on admits every seat, and the scorers that name it. The seats' own policies decide
    which of them may send to it.
    """
    seats = _pods(NAMESPACE, APP_LABEL, [WORKSTATION])
    for name, addon in args.event.addons.items():
        its_pods = LabelSelectorArgs(match_labels={APP_LABEL: name})
        rule = net.NetworkPolicyIngressRuleArgs(
            from_=[seats, _pods(GRADING_NAMESPACE, ENDPOINT_LABEL, [name])],
            ports=_ports(addon.ports, addon.protocol),
        )
        spec = net.NetworkPolicySpecArgs(
            pod_selector=its_pods, policy_types=["Ingress"], ingress=[rule]
        )
        yield f"seats.to.{name}", spec


def _traefik(traefik: Traefik) -> net.NetworkPolicyPeerArgs:
    return _pods(traefik.namespace, APP_LABEL, TRAEFIK_NAMES)


def _in(
    pods: LabelSelectorArgs, port: int, peer: net.NetworkPolicyPeerArgs
) -> net.NetworkPolicySpecArgs:
    rule = net.NetworkPolicyIngressRuleArgs(from_=[peer], ports=_ports([port], "TCP"))
    return net.NetworkPolicySpecArgs(pod_selector=pods, policy_types=["Ingress"], ingress=[rule])


def _out(pods: LabelSelectorArgs, *rules: _Egress) -> net.NetworkPolicySpecArgs:
    return net.NetworkPolicySpecArgs(pod_selector=pods, policy_types=["Egress"], egress=rules)


def _to(destination: Destination) -> _Egress:
    peer = net.NetworkPolicyPeerArgs(ip_block=net.IPBlockArgs(cidr=str(destination.cidr)))
    if destination.addon:  # A policy sees a packet after a Service's address has become a pod's.
        peer = _pods(ADDON_NAMESPACE, APP_LABEL, [destination.name])
    return _Egress(to=[peer], ports=_ports(destination.ports, destination.protocol))


def _to_the_assistant() -> _Egress:
    proxy = _pods(SYSTEM_NAMESPACE, APP_LABEL, [PROXY])
    return _Egress(to=[proxy], ports=_ports([API_PORT], "TCP"))


def _to_dns() -> _Egress:
    peer = _pods("kube-system", "k8s-app", ["kube-dns"])
    return _Egress(to=[peer], ports=_ports([53], "UDP") + _ports([53], "TCP"))


def _to_the_internet(event: Event) -> _Egress:
    """Egress to all but the venue and the cluster, even where its addresses are public."""
    hosts = (IPv4Network(address) for address in map(address_of, event.hosts) if address)
    inner = (*map(IPv4Network, _NOT_PUBLIC), event.network.pods, event.network.services, *hosts)
    block = net.IPBlockArgs(cidr="0.0.0.0/0", except_=list(map(str, collapse_addresses(inner))))
    return _Egress(to=[net.NetworkPolicyPeerArgs(ip_block=block)])


def _pods(namespace: str, label: str, values: list[str]) -> net.NetworkPolicyPeerArgs:
    named = LabelSelectorRequirementArgs(key=label, operator="In", values=values)
    return net.NetworkPolicyPeerArgs(
        namespace_selector=LabelSelectorArgs(
            match_labels={"kubernetes.io/metadata.name": namespace}
        ),
        pod_selector=LabelSelectorArgs(match_expressions=[named]),
    )


def _ports(ports: Iterable[int], protocol: str) -> list[net.NetworkPolicyPortArgs]:
    return [net.NetworkPolicyPortArgs(port=port, protocol=protocol) for port in ports]
