"""What a set of NetworkPolicies lets through, by the rules of the Kubernetes API reference."""

from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network


@dataclass(frozen=True)
class End:
    """A pod or, with no namespace, a machine."""

    address: str
    namespace: str | None = None
    labels: dict = field(default_factory=dict)


def connects(policies, source, target, port):
    """Whether both ends allow a connection. A port is like ("TCP", 443)."""
    return may_send(policies, source, target, port) and may_receive(policies, source, target, port)


def may_send(policies, source, target, port):
    return _allows(policies, "Egress", "to", source, target, port)


def may_receive(policies, source, target, port):
    return _allows(policies, "Ingress", "from", target, source, port)


def _allows(policies, direction, peers, own, other, port):
    """A pod that no policy selects is open. In a rule, no peers or no ports means all."""
    specs = [
        each["spec"]
        for each in policies
        if each["metadata"]["namespace"] == own.namespace
        and direction in each["spec"]["policyTypes"]
        and _selects(each["spec"]["podSelector"], own.labels)
    ]
    return not specs or any(
        (not rule.get(peers) or any(_is_peer(it, own.namespace, other) for it in rule[peers]))
        and (not rule.get("ports") or any(_has_port(it, *port) for it in rule["ports"]))
        for spec in specs
        for rule in spec.get(direction.lower(), ())
    )


def _is_peer(peer, namespace, end):
    if block := peer.get("ipBlock"):  # Some network plugins match pods by address too.
        within = [
            ip_address(end.address) in ip_network(each)
            for each in (block["cidr"], *block.get("except", ()))
        ]
        return within[0] and not any(within[1:])
    if not end.namespace:
        return False
    name = "kubernetes.io/metadata.name"
    namespaces = peer.get("namespaceSelector", {"matchLabels": {name: namespace}})
    return _selects(namespaces, {name: end.namespace}) and _selects(
        peer.get("podSelector", {}), end.labels
    )


def _selects(selector, labels):
    def holds(term):
        value, values = labels.get(term["key"]), term.get("values", ())
        outcomes = {
            "In": value in values,
            "NotIn": value not in values,
            "Exists": value is not None,
        }
        return outcomes[term["operator"]]

    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        map(holds, selector.get("matchExpressions", ()))
    )


def _has_port(given, protocol, number):
    first = given.get("port", 1)
    last = given.get("endPort", given.get("port", 65535))
    assert 1 <= first <= last <= 65535, given  # The API server would refuse these.
    assert "port" in given or "endPort" not in given, given
    return given.get("protocol", "TCP") == protocol and first <= number <= last
