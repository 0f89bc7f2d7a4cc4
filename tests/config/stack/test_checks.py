"""Settings that are well formed and still cannot work."""

import pytest

from tests.events import event, problems


def allow(cidr, ports=443, name="x"):
    return {"name": name, "cidr": cidr, "ports": ports}


SECOND_POOL = {"hosts": "192.0.2.101", "cpu": 8, "memory": "32Gi"}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seats.count": 67}, "has slices for 66 (3 a worker: 2g.20gb of A100-80GB)"),
        ({"seats.cpu": 11}, "has CPU for 44 (2 a worker: 32 cores less 1 in reserve)"),
        ({"seats.memory": "85Gi"}, "has memory for 44 (2 a worker: 256Gi less 4Gi in reserve)"),
        ({"seats.pool": "h100"}, "seats.pool: no pool is called h100"),
        ({"seats.shm": "60Gi"}, "seats.memory: 64Gi must hold shm (60Gi), scratch (8Gi)"),
        ({"pools.a100.gpu.model": "A100-40GB"}, "A100-40GB has no profile 2g.20gb; it has 1g.5gb"),
        ({"pools.a100.gpu.model": "RTX 4090"}, "RTX-4090 is none of the cards with MIG"),
        ({"pools.a100.hosts": ["192.0.2.[101:122]", "192.0.2.105"]}, "listed twice: 192.0.2.105"),
        ({"pools.cpu": SECOND_POOL}, "listed twice: 192.0.2.101 (pool a100)"),
        ({"cluster.rke2.servers": ["a", "b", "a"]}, "cluster.rke2.servers: listed twice: a"),
        ({"network.services": "10.42.128.0/17"}, "10.42.128.0/17 overlaps network.pods"),
        ({"cluster.rke2.servers": "10.42.0.1"}, "network.pods: 10.42.0.0/16 overlaps the hosts"),
        ({"storage.nfs.host": "10.43.0.9"}, "overlaps the NFS server 10.43.0.9"),
        ({"network.pods": "10.42.0.0/20"}, "has room for 16 of the 23"),
        ({"cluster": {"kubeconfig": "x"}}, "storage.nfs: needs ssh to be set up"),
        ({"sources.proxy": "http://proxy"}, "would reach 192.0.2.10 through the proxy"),
        ({"sources.bundle": "bundle"}, "pools.a100.gpu.driver: the operator downloads"),
        ({"network.allow": [allow("10.42.1.0/24")]}, "overlaps network.pods"),
        ({"network.allow": [allow("192.0.2.0/24")]}, "overlaps the cluster's nodes"),
        ({"network.allow": [allow("192.0.2.20", 2049)]}, "opens NFS on 192.0.2.20"),
        ({"network.allow": [allow("192.0.2.30")] * 2}, "two destinations are called x"),
    ],
)
def test_refused(changes, words):
    (problem,) = problems(changes)
    assert words in problem


def test_another_port_of_the_nfs_server_may_be_allowed():
    assert event({"network.allow": [allow("192.0.2.20")]}).network.allow[0].ports == (443,)


@pytest.mark.parametrize(
    ("server", "direct"),
    [("10.0.0.1", []), ("192.0.2.10", "192.0.2.0/24"), ("a.example.org", ".example.org")],
)
def test_a_server_that_bypasses_the_proxy(server, direct):
    proxied = {"sources": {"proxy": "http://proxy", "noProxy": direct}}
    assert event(proxied | {"cluster.rke2.servers": server}).cluster.servers == (server,)


def test_all_errors_come_at_once_whatever_their_kind():
    found = problems(
        {
            "event.timezone": "Mars/Olympus",
            "storage.nfs.pth": "/srv",
            "seats.cpu": 16,
            "pools.a100.gpu.mig": "2g.10gb",
            "network.services": "10.42.0.0/24",
        }
    )
    assert {problem.partition(":")[0] for problem in found} == {
        "event.timezone",
        "storage.nfs.pth",
        "seats.count",
        "pools.a100.gpu.mig",
        "network.services",
    }


@pytest.mark.parametrize("key", ["cluster.rke2.servers", "pools.a100.hosts"])
def test_a_node_with_a_public_address_needs_login_from(key):
    public = {key: "11.0.0.5", "seats.count": 1}
    (problem,) = problems(public)
    assert "network.loginFrom" in problem
    assert "the public address 11.0.0.5" in problem
    for allowed in ("203.0.113.8", "0.0.0.0/0"):
        assert event(public | {"network.loginFrom": allowed}).network.login_from


@pytest.mark.parametrize("key", ["seats.image", "versions.marshalImage"])
def test_a_bundle_cannot_bring_the_tag_latest_to_a_worker(key):
    offline = {"sources.bundle": "bundle", "pools.a100.gpu.driver": "host", "seats.count": 1}
    for image in ("team/seat", "localhost:5000/seat", "team/seat:latest"):
        (problem,) = problems(offline | {key: image})
        assert key in problem
        assert "never passes on the tag `latest`" in problem
    event({key: "team/seat"})
    event(offline | {key: "team/seat:cuda12-latest"})
    event(offline | {key: f"team/seat:latest@sha256:{'0' * 64}"})
    event(offline | {key: "team/seat", "pools.a100.hosts": "192.0.2.10"})  # It imports it itself.
