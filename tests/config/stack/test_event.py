"""Single values: what is refused, and the spellings that mean the same."""

import pytest

from tests.events import event, problems

ACME = {"email": "a@example.org", "dns": "cloudflare"}
JUDGE = {"name": "judge", "cidr": "192.0.2.30/32", "ports": [443]}


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("event.domain", "https://hall.example.org", "event.domain: 'https://hall.example.org' is"),
        ("event.domain", "*.example.org", "is not a DNS name"),
        ("event.domain", None, "event.domain: is required"),
        ("event.port", 70000, "less than or equal to 65535"),
        ("event.timezone", "../etc/passwd", "is not a time zone"),
        ("seats", 66, "seats: must be a group"),
        ("seats.count", 0, "greater than or equal to 1"),
        ("seats.count", 5001, "less than or equal to 5000"),
        ("seats.count", True, "must be a whole number"),
        ("seats.count", 1.5, "must be a whole number"),
        ("seats.cpu", "8 cores", "is not a number of cores"),
        ("seats.cpu", 0, "at least 1m"),
        ("seats.memory", 64, "'64' is not a size"),
        ("seats.disk", "0Gi", "at least 1Mi"),
        ("seats.image", "my image", "is not an image name"),
        ("seats.readyTimeout", 30, "is not a duration"),
        ("seats.memroy", "1Gi", "seats.memroy: unknown key; did you mean 'memory'?"),
        ("pools.a100.gpu.zzz", 1, "unknown key; the keys here are model, count, mig"),
        ("pools", {}, "pools: must not be empty"),
        ("pools.a100.hosts", [], "must list one or more hosts"),
        ("pools.a100.hosts", "192.0.2.[122:101]", "runs backwards"),
        ("pools.a100.hosts", "192.0.2.[101-122]", "is not a range"),
        ("pools.a100.hosts", "192.0.2.[250:260]", "'192.0.2.256' is neither"),
        ("pools.a100.hosts", "gpu[1:999999999]", "more than 5000 hosts"),
        ("pools.a100.hosts", "-oProxyCommand=x", "neither an IPv4 address nor a host name"),
        ("cluster.rke2.servers", ["a", "b"], "needs one or three"),
        ("cluster.kubeconfig", "config", "give either rke2"),
        ("cluster.context", "x", "cannot go with rke2"),
        ("cluster", {"kubeconfig": "~nobody-at-all/x"}, "a user who does not exist"),
        ("cluster.rke2.api", "https://x", "must be a host and a port"),
        ("network.services", "10.43.0.0/30", "is too small"),
        ("sources.proxy", "http://me:hush@proxy", "sources.proxy: must be an address like"),
        ("sources.noProxy", "a, b", "must be one host, domain or network"),
        ("storage.nfs.path", "/srv/my homes", "may hold only ASCII letters"),
        ("storage.nfs", {"host": "n", "path": "/a", "existing": True, "format": "/b"}, "neither"),
        ("tls.key", "tls.key", "certificate and key go together"),
        ("tls.acme", {"email": "a@b", "dns": "rfc2136"}, "needs nameserver and keyName"),
        ("tls", {"certificate": "a", "key": "b", "acme": ACME}, "give either certificate"),
        ("versions.rke2", "1.36.3", "is not a release of RKE2"),
        ("versions.rke2", "v1.35.7+rke2r1", "must be v1.36 or later"),
        ("versions.gpuOperator", "latest", "must be one exact version"),
        ("storage.hostPath", "/srv/x", "give either nfs or hostPath"),
        ("storage.nfs.path", "srv/x", "must be the full path"),
        ("storage.nfs.path", "/", "must be the full path"),
        ("network.allow", [JUDGE | {"name": "The Judge"}], "lower-case letters"),
        ("network.allow", [JUDGE | {"ports": []}], "at least one port"),
        ("network.allow", [JUDGE | {"protocol": "icmp"}], "'TCP' or 'UDP'"),
        ("network.allow", [JUDGE | {"cidr": "judge.example.org"}], "is not an IPv4 network"),
        ("network.allow", [JUDGE | {"cidr": "192.0.2.30/24"}], "is ambiguous"),
        ("network.allow", [JUDGE | {"cidr": "192.0.2.32/30", "hostnames": "j"}], "of one address"),
    ],
)
def test_refused(key, value, words):
    (problem,) = problems({key: value})
    assert words in problem


def test_a_key_pasted_in_place_of_its_path_is_not_repeated():
    (problem,) = problems({"tls": {"certificate": "tls.pem", "key": "-----BEGIN\nhush"}})
    assert problem == "tls.key: must be the path of a file, not its contents"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("event.domain", "Hall.Example.org."),
        ("seats.count", "66"),
        ("seats.cpu", "8000m"),
        ("seats.memory", "64 GiB"),
        ("pools.a100.hosts", [f"192.0.2.{last}" for last in range(101, 123)]),
        ("pools.a100.gpu.model", "NVIDIA A100 80GB"),
        ("pools.a100.gpu.mig", "2G.20GB"),
        ("cluster.rke2.servers", "192.0.2.10"),
        ("network.allow", {"name": "contest-system", "cidr": "192.0.2.30", "ports": 443}),
        ("tls", ""),
    ],
)
def test_other_spellings_of_the_same_event(key, value):
    assert event({key: value}) == event()


def test_a_leading_zero_fixes_a_ranges_width():
    hosts = event({"pools.a100.hosts": "gpu[01:22].example.org"}).pools["a100"].hosts
    assert (hosts[0], hosts[-1], len(hosts)) == ("gpu01.example.org", "gpu22.example.org", 22)
