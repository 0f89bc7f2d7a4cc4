"""Bare hosts: `olympiad doctor`, and a first deployment that meets every mishap."""

import re

import pytest

from tests.lab.hosts.venue import AGENTS, SERVERS, Stage
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots seven hosts and deploys on them often")]


@pytest.fixture
def venue(bare):
    """No host key is pinned."""
    (bare.event.folder / "known_hosts").unlink(missing_ok=True)
    return bare


def test_nothing_is_sent_to_a_host_whose_key_is_not_pinned(venue):
    assert "no host key is pinned for 10.40.0.102" in venue.failure_of_up()
    assert venue.doctor()["worker-1", "ssh"] == "has no pinned host key"


def test_the_doctor_pins_keys_reads_the_hosts_and_changes_nothing(venue):
    worker = venue.machines["worker-1"]
    before = set(worker.disk.rglob("*"))
    found = venue.doctor("--trust-new")
    for check in ("ssh", "sudo", "os", "cgroup", "cpu", "clock", "ports", "sources"):
        assert found["worker-1", check] is None
    assert found["worker-1", "gpu"] == "runs debian12, for which the operator has no driver"
    assert found["gpu-operator", "sources"] is None
    assert ("control", "gpu") not in found
    assert not [path for path in set(worker.disk.rglob("*")) - before if "log" not in path.parts]


@pytest.mark.release
def test_the_doctor_finds_each_hosts_own_fault(venue):
    venue.doctor("--trust-new")
    control, second, third, one, two = (venue.machines[name] for name in (*SERVERS, *AGENTS))
    control.run("systemd-run --unit web python3 -m http.server 443")
    second.run("mv /etc/sudoers.d/organiser /root")
    third.plug("down")
    one.run("mv /etc/ssh/authorized_keys /root")
    (card := two.folder / "bus/pci/devices/0000:01:00.0/device").write_text("0x20b7\n")
    eventually(lambda: ":443 " in control.run("ss -ltn"))
    found, table = venue.doctor(), venue.run_olympiad("doctor", status=1).stdout
    control.run("systemctl stop web")
    second.run("mv /root/organiser /etc/sudoers.d")
    third.plug("up")
    one.run("mv /root/authorized_keys /etc/ssh")
    card.write_text("0x20b2\n")

    assert found["control", "ports"] == "has TCP 443 in use"
    assert "a password is required" in found[second.name, "sudo"]
    assert "does not answer on port 22" in found[third.name, "ssh"]
    assert found["worker-1", "ssh"] == "does not let organiser in with this key"
    assert found["worker-2", "gpu"] == "has A30, not 1 x A100-80GB"
    assert re.search(r"^worker-1 +FAIL( +-)+ *$", table, re.M)
    assert "Give organiser sudo without a password" in table


@pytest.mark.release
def test_a_host_that_is_down_is_named(venue):
    venue.doctor("--trust-new")
    venue.machines["control"].plug("down")
    said = venue.failure_of_up()
    venue.machines["control"].plug("up")
    assert "control-prepare" in said
    assert set(venue.starts().values()) == {0}


def test_a_first_deployment_goes_on_after_each_mishap_and_then_has_nothing_to_do(venue):
    venue.doctor("--trust-new")
    with venue.becoming(Stage.DEPLOYED):
        a_failure_shows_the_log_lines_that_matter_and_no_token(venue)
        a_join_that_hangs_meets_its_deadline(venue)
        agents_join_together_and_runs_killed_meanwhile_reinstall_no_host(venue)
    before = venue.starts(), venue.processes()
    venue.event.pulumi.run("up", "--yes", "--skip-preview", "--expect-no-changes")
    assert (venue.starts(), venue.processes()) == before


def a_failure_shows_the_log_lines_that_matter_and_no_token(venue):
    control = venue.machines["control"]
    control.run("echo -n 'etcd has no space' >/etc/fatal")
    said = venue.failure_of_up()
    control.run("rm /etc/fatal")
    assert "control: RKE2 keeps stopping." in said
    assert 'level=fatal msg="etcd has no space (redacted)"' in said
    assert "nothing to see" not in said


def a_join_that_hangs_meets_its_deadline(venue):
    second = venue.machines[SERVERS[1]]
    second.run("touch /etc/hold")
    with venue.tried():
        venue.rke2(timeout="20s")
        said = venue.failure_of_up()
    second.run("rm /etc/hold")
    assert f"{second.name}: ran out of time while waiting for RKE2 to join" in said
    assert venue.starts()[SERVERS[2]] == 0


def agents_join_together_and_runs_killed_meanwhile_reinstall_no_host(venue):
    for name in AGENTS:
        venue.machines[name].run("touch /etc/hold")
    venue.kill_up_when(lambda: all(venue.starts()[name] for name in AGENTS))
    starts = venue.starts()
    for name in AGENTS:
        venue.machines[name].run("rm /etc/hold")
    venue.kill_up_when(venue.has_a_chart)
    assert "Release" not in venue.event.pulumi.run("stack", "export")
    assert "3 of 3 seats ready" in venue.run_olympiad("up", "--yes").stderr
    venue.read_outputs()
    assert venue.starts() == starts
