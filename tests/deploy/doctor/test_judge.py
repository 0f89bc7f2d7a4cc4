import pytest

from olympiad.config.stack.values.quantities import GIB
from olympiad.deploy.doctor import examine
from olympiad.deploy.doctor.judge import HostFacts, mixed_systems
from tests.events import event, plan

WORKER, SERVER, NFS = "192.0.2.101", "192.0.2.10", "192.0.2.20"
OFFLINE = {"sources.bundle": "bundle", "pools.a100.gpu.driver": "host"}
OLD_CARDS = {"pools.a100.gpu": {"model": "V100", "count": 1}, "seats.count": 1}
OWN_IMAGE = {"seats.image": "images.invalid/seat:cuda12.6"}
HEALTHY = dict.fromkeys(("filtered", "joined", "rke2", "secure_boot", "selinux_unready"), "") | {
    "os": "ubuntu",
    "os_like": "debian",
    "os_version": "24.04",
    "machine": "x86_64",
    "systemd": "yes",
    "cgroup": "cgroup2fs",
    "cores": "32",
    "memory": str(251 * GIB),  # What the kernel leaves of 256.
    "free": str(100 * GIB),
    "default_interface": "eth0",
    "peer_interface": "eth0",
    "own_address": WORKER,
    "interface_addresses": "",
    "missing_modules": "",
    "listening": "22 53",
    "driver": "yes",
    "programs": "curl iptables tar",
    "gpus": "20b2",
    "copy_disk": str(200 * GIB),
    "copy_free": str(100 * GIB),
}


def failures(host=WORKER, changes=None, skew=0, **facts):
    findings = HostFacts(plan(changes), host, HEALTHY | facts, skew).findings()
    failed = [finding for finding in findings if finding.failed]
    assert all(finding.remedy for finding in failed)
    return [f"{finding.check}: {finding.problem}" for finding in failed]


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"os": "rocky", "os_like": "rhel centos fedora", "os_version": "9.6"},
        {"os": "debian", "os_version": "13", "changes": OFFLINE},
        {"joined": "yes", "rke2": "yes", "listening": "10250", "free": str(11 * GIB)},
        {"listening": "6443"},
        {"default_interface": "dummy0"},
        {"own_address": ""},  # It is behind NAT.
        {"gpus": "20bd", "changes": {"pools.a100.gpu": {"model": "A800-40GB", "mig": "2g.10gb"}}},
        {"gpus": "1e04", "changes": OLD_CARDS | {"pools.a100.gpu.model": "RTX 2080 Ti"}},
        {"gpus": "1db4", "changes": OLD_CARDS | OWN_IMAGE | OFFLINE},
        {"gpus": "1db4", "changes": OLD_CARDS | OWN_IMAGE | {"versions.nvidiaDriver": "580.1.1"}},
        {"host": SERVER, "cores": "2", "gpus": ""},
        {"host": NFS, "cgroup": "tmpfs", "listening": "443", "room": str(1320 * GIB)},
    ],
)
def test_passed(given):
    assert failures(**given) == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"host": SERVER, "os_version": "20.04"}, "os: ubuntu 20.04 on x86_64 is not supported"),
        ({"host": SERVER, "os": "arch", "os_version": "rolling"}, "os: arch rolling"),
        ({"machine": "aarch64"}, "os: ubuntu 24.04 on aarch64"),
        ({"cgroup": "tmpfs"}, "cgroup: runs cgroup v1"),
        ({"skew": -61}, "clock: is 61 s behind this machine"),
        ({"cores": "16"}, "cpu: has 16 cores, not 32"),
        ({"memory": str(220 * GIB)}, "memory: has 220Gi; 3 seats, 1 extra slice and the reserve"),
        ({"memory": str(125 * GIB)}, "memory: has 125Gi; 3 seats and the reserve need 196Gi"),
        ({"gpus": ""}, "gpu: has no NVIDIA card, not 1 x A100-80GB"),
        ({"gpus": "20b2 20b2"}, "gpu: has A100-80GB, A100-80GB, not 1 x"),
        ({"gpus": "20b0"}, "gpu: has A100-40GB, not"),
        ({"gpus": "2684"}, "gpu: has 10de:2684, not"),
        ({"os_version": "25.10"}, "gpu: runs ubuntu25.10, for which the operator has no driver"),
        ({"os": "almalinux", "os_like": "rhel", "os_version": "9.6"}, "gpu: runs almalinux9.6"),
        ({"secure_boot": "1"}, "gpu: has Secure Boot"),
        ({"driver": "", "changes": OFFLINE}, "gpu: has no NVIDIA driver loaded"),
        ({"free": str(30 * GIB)}, "disk: has 30Gi free in /var/lib, and needs 60Gi"),
        ({"host": NFS, "room": str(GIB)}, "disk: has 1Gi for homes that may fill 1320Gi"),
        ({"default_interface": ""}, "ports: has no default route"),
        ({"changes": {"cluster.rke2.interface": "eth1"}}, "ports: has no interface eth1"),
        (
            {"own_address": "", "default_interface": "dummy0"},
            "ports: would be a node on dummy0, but reaches the other nodes through eth0",
        ),
        ({"listening": "9100"}, "ports: has TCP 9100 in use"),
        (
            {"missing_modules": "kernel-modules-extra-6.12.0", "changes": OFFLINE},
            "packages: lacks kernel-modules-extra-6.12.0",
        ),
        ({"filtered": "9345"}, "ports: gets no answer from 192.0.2.10 on TCP 9345"),
        ({"host": SERVER, "listening": "80 6443"}, "ports: has TCP 80, 6443 in use"),
        ({"rke2": "yes"}, "ports: is in a cluster that this stack did not make"),
        ({"programs": "curl tar", "changes": OFFLINE}, "packages: lacks iptables"),
        ({"changes": OFFLINE | {"storage.nfs.mounter": "kubelet"}}, "packages: lacks mount.nfs"),
        ({"selinux_unready": "yes", "changes": OFFLINE}, "packages: lacks rke2-selinux"),
    ],
)
def test_failed(given, expected):
    (failure,) = failures(**given)
    assert failure.startswith(expected)


@pytest.mark.parametrize(
    ("records", "problem"),
    [
        ({"*": {SERVER, WORKER}}, None),
        ({"*": {SERVER, NFS}}, "leads to 192.0.2.20, which is no node"),
        ({"seat-01.hall.example.org": {SERVER}}, "does not resolve"),
    ],
)
def test_the_wildcard_must_lead_to_nodes(monkeypatch, records, problem):
    def resolve(name):
        return {name} if name[0].isdigit() else records.get(name, records.get("*", set()))

    monkeypatch.setattr(examine, "_addresses", resolve)
    assert [finding.problem for finding in examine.wildcard_dns(event())] == [problem]


@pytest.mark.parametrize(("room", "warned"), [(1320, True), (1386, True), (1387, False)])
def test_a_share_with_room_for_the_homes_but_not_their_history_is_a_warning(room, warned):
    facts = HEALTHY | {"room": str(room * GIB)}
    found = {each.check: each for each in HostFacts(plan(), NFS, facts, 0).findings()}
    assert (found["room"].warning, found["room"].failed) == (warned, False)
    assert not warned or "may fill 1387Gi (1320Gi of homes, 66Gi" in found["room"].problem


def test_offline_the_backup_host_must_have_rsync():
    changes = OFFLINE | {"backup": {"host": "192.0.2.21", "path": "/srv/copy"}}
    assert failures("192.0.2.21", changes) == ["packages: lacks rsync"]


@pytest.mark.parametrize(
    ("host", "changes", "facts", "problem"),
    [
        (SERVER, None, {}, None),
        (SERVER, None, {"copy_free": str(42 * GIB)}, "can spare only 2Gi in /var/lib"),
        (NFS, None, {"copy_free": "0"}, None),
        (SERVER, OFFLINE, {}, "lacks rsync, so there will be no second copy"),
        (NFS, OFFLINE, {}, "lacks rsync, so"),
        (SERVER, OFFLINE | {"storage.nfs.existing": True}, {}, "lacks mount.nfs, rsync"),
    ],
)
def test_what_stands_in_the_way_of_the_default_copy_is_a_warning(host, changes, facts, problem):
    found = {e.check: e for e in HostFacts(plan(changes), host, HEALTHY | facts, 0).findings()}
    assert not any(each.failed for each in found.values())
    assert found["copy"].warning == bool(problem)
    assert (found["copy"].problem or "").startswith(problem or "")


def test_headers_that_a_driver_could_not_get_are_warned_of():
    def warned(changes):
        facts = HostFacts(plan(changes), WORKER, HEALTHY | {"no_headers": "6.8.0-1"}, 0)
        return [each.problem for each in facts.findings() if each.warning]

    assert "headers for its kernel, 6.8.0-1" in warned(None)[0]
    assert not warned(OFFLINE)


def test_gpu_workers_of_mixed_systems_fail_unless_they_bring_their_drivers():
    versions = {SERVER: "22.04", WORKER: "22.04", "192.0.2.102": "24.04", "192.0.2.103": "24.04"}

    def odd(changes):
        hall = plan(changes)
        hosts = (HostFacts(hall, h, HEALTHY | {"os_version": v}, 0) for h, v in versions.items())
        return [(each.host, each.problem) for each in mixed_systems(hosts)]

    assert odd(None) == [(WORKER, "runs ubuntu22.04, and other GPU workers run ubuntu24.04")]
    assert not odd(OFFLINE)


@pytest.mark.parametrize(
    ("card", "changes", "lacks"),
    [
        ("1db4", {}, "driver 595 and the stock image's PyTorch"),  # V100
        ("15f8", OWN_IMAGE, "driver 595"),  # P100
        ("1b06", OFFLINE, "the stock image's PyTorch"),  # GTX 1080 Ti
    ],
)
def test_a_card_from_before_turing_needs_an_older_driver_and_another_image(card, changes, lacks):
    (failure,) = failures(gpus=card, changes=OLD_CARDS | changes)
    assert failure == f"gpu: has 10de:{card}, a card from before Turing, too old for {lacks}"


@pytest.mark.parametrize(
    ("facts", "fails"),
    [({}, False), ({"joined": "yes"}, True), ({"filtered": "6443 9345"}, True)],
)
def test_our_own_firewall_is_no_fault_of_a_worker_that_is_about_to_be_added(facts, fails):
    known = HostFacts(plan(), WORKER, HEALTHY | {"filtered": "9345"} | facts, 0, True)
    assert any(finding.failed for finding in known.findings()) == fails
