"""The versions that the lab runs. Those built with Go are pinned in go/*/go.mod."""

CLUSTER = (
    "kubernetes-server==1.34.3",
    "kubernetes-node==1.34.3",
    "kubernetes-client==1.34.3",
    "etcd==3.4.16",
    "coredns==1.8.4",
    "traefik==3.7.1",
)
GO = ("go-nocgo==1.26.3",)
GCC = ("gcc_impl_linux-64=13", "sysroot_linux-64=2.28")
MARSHAL = ("python==3.13.16",)
SEAT = (
    *MARSHAL,
    "jupyterlab==4.6.4",
    "jupyter_server==2.21.1",
    "ipykernel==7.4.0",
    "bash==5.2.37",
    "tini==0.19.0",
    "git=2",
    "nbclassic",
    "notebook",
    "numpy=2",
    "pip",
    "threadpoolctl=3",
)

# These come in whatever version the host's release of Debian or Ubuntu has.
NODE_PACKAGES = (
    "conntrack",
    "containerd",
    "containernetworking-plugins",
    "iproute2",
    "ipset",
    "iptables",
    "runc",
)
CONTAINERD_FROM = {"bookworm": "trixie"}
"""Debian 12's containerd is older than CDI, so Debian 13's is taken."""
IMAGE_PACKAGES = ("busybox-static", "libc-bin", "libc6")
