"""The ports of a node that are open to the cluster's own hosts alone. Pure."""

from olympiad.config.stack.sections.cluster import Rke2

PROGRAM = "/usr/local/sbin/olympiad-firewall"
"""The program on each node that keeps the ports closed."""

_TCP = {
    2379: "etcd",
    2380: "etcd",
    2381: "etcd's metrics",
    5001: "the registry mirror",
    8081: "Flannel's health check",
    9091: "Calico's metrics",
    9099: "Calico's health check",
    9100: "the node exporter",
    9345: "RKE2's supervisor",
    10249: "kube-proxy's metrics",
    10250: "the kubelet",
    10256: "kube-proxy's health check",
    19809: "the NFS driver's health check",
    29652: "the NFS driver's health check",
    29653: "the NFS driver's health check",
}
VXLAN_PORT = 8472


def closed_tcp_ports(rke2: Rke2) -> dict[int, str]:
    """The closed TCP ports, each with what listens there.

    SSH and the Kubernetes API are never among them. Both ask for a key, and the organiser needs
    them from whatever address their laptop has today.
    """
    return {port: name for port, name in _TCP.items() if port != rke2.ssh.port}
