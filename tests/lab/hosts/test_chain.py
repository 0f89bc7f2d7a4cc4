"""From bare hosts to seats and on through an event's changes. One story: the tests run in order."""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import pairwise

import pytest

from olympiad.bundle.contents import RKE2_IMAGES
from olympiad.errors import OlympiadError
from olympiad.lab.faults import power_off
from olympiad.lab.supplies.images import SEAT_IMAGE
from tests import origin
from tests.lab.debian import new_key
from tests.lab.hosts.venue import HARDWARE, SERVERS
from tests.waiting import eventually

pytestmark = pytest.mark.lab

AGENTS = ["worker-1", "worker-2"]


def failure_of_up(venue):
    with pytest.raises(OlympiadError) as failure:
        venue.up()
    assert "Traceback" not in str(failure.value)
    return str(failure.value)


@contextmanager
def tried(venue):
    """Changes to the stack file that are taken back."""
    before = venue.event.stack_file.read_bytes()
    try:
        yield
    finally:
        venue.event.stack_file.write_bytes(before)


def doctor(venue, *options):
    checks = json.loads(venue.olympiad("doctor", "--json", *options).stdout)["checks"]
    return {(check["host"], check["check"]): check["problem"] for check in checks}


def seats_answer(venue):
    for seat in venue.urls:
        with venue.kernel(seat) as kernel:
            assert kernel.run("print(6 * 7)") == "42"


def workers_of_seats(venue):
    return {pod["spec"]["nodeName"] for pod in venue.get("pods").values()}


def test_nothing_is_sent_to_a_host_whose_key_is_not_pinned(venue):
    assert "no host key is pinned for 10.40.0.102" in failure_of_up(venue)
    assert doctor(venue)["worker-1", "ssh"] == "has no pinned host key"


def test_the_doctor_pins_keys_reads_the_hosts_and_changes_nothing(venue):
    worker = venue.machines["worker-1"]
    before = set(worker.disk.rglob("*"))
    found = doctor(venue, "--trust-new")
    for check in ("ssh", "sudo", "os", "cgroup", "cpu", "clock", "ports"):
        assert found["worker-1", check] is None
    assert found["worker-1", "gpu"] == "runs Debian, for which the operator has no driver"
    assert ("control", "gpu") not in found
    assert not [path for path in set(worker.disk.rglob("*")) - before if "log" not in path.parts]


def test_the_doctor_finds_each_hosts_own_fault(venue):
    control, second, third, one, two = (venue.machines[name] for name in (*SERVERS, *AGENTS))
    control.run("systemd-run --unit web python3 -m http.server 443")
    second.run("mv /etc/sudoers.d/organiser /root")
    third.plug("down")
    one.run("mv /etc/ssh/authorized_keys /root")
    (card := two.folder / "bus/pci/devices/0000:01:00.0/device").write_text("0x20b7\n")
    eventually(lambda: ":443 " in control.run("ss -ltn"))
    found, table = doctor(venue), venue.olympiad("doctor")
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
    print(table.stdout)
    assert table.returncode == 1
    assert re.search(r"^worker-1 +FAIL( +-)+ *$", table.stdout, re.M)
    assert "Give organiser sudo without a password" in table.stdout


def test_a_host_that_is_down_is_named(venue):
    venue.machines["control"].plug("down")
    said = failure_of_up(venue)
    venue.machines["control"].plug("up")
    assert "control-prepare" in said
    assert set(venue.starts().values()) == {0}


def test_a_failure_shows_the_log_lines_that_matter_and_no_token(venue):
    control = venue.machines["control"]
    control.run("echo -n 'etcd has no space' >/etc/fatal")
    said = failure_of_up(venue)
    control.run("rm /etc/fatal")
    assert "control: RKE2 keeps stopping." in said
    assert 'level=fatal msg="etcd has no space (redacted)"' in said
    assert "nothing to see" not in said


def test_a_join_that_hangs_meets_its_deadline(venue):
    second = venue.machines[SERVERS[1]]
    second.run("touch /etc/hold")
    with tried(venue):
        venue.rke2(timeout="20s")
        said = failure_of_up(venue)
    second.run("rm /etc/hold")
    assert f"{second.name}: ran out of time while waiting for RKE2 to join" in said
    assert venue.starts()[SERVERS[2]] == 0


def kill_up_when(venue, moment):
    with venue.started("up", "--yes") as run:
        eventually(lambda: run.poll() is not None or moment(), seconds=300, pause=0.1)
        assert run.poll() is None
        venue.kill(run)


def has_a_chart(venue):
    return "values" in venue.get("configmaps", "gpu-operator")


def test_agents_join_together_and_runs_killed_meanwhile_reinstall_no_host(venue):
    for name in AGENTS:
        venue.machines[name].run("touch /etc/hold")
    kill_up_when(venue, lambda: all(venue.starts()[name] for name in AGENTS))
    starts = venue.starts()
    for name in AGENTS:
        venue.machines[name].run("rm /etc/hold")
    kill_up_when(venue, lambda: has_a_chart(venue))
    assert "Release" not in venue.event.pulumi.run("stack", "export")
    done = venue.olympiad("up", "--yes")
    assert done.returncode == 0, done.stderr
    assert venue.up()[-1] == "3 of 3 seats ready"
    assert venue.starts() == starts


def test_the_hosts_are_one_cluster_whose_seats_answer(venue):
    machines = [venue.machines[name] for name in (*SERVERS, *AGENTS)]
    assert len({machine.run("cat /var/lib/rancher/rke2/cluster") for machine in machines}) == 1
    assert "server: https://control:6443" in venue.event.outputs()["kubeconfig"]
    labels = venue.get("nodes")["worker-1"]["metadata"]["labels"]
    assert (labels["olympiad/pool"], labels["nvidia.com/mig.config"]) == ("simulated", "3x2g.20gb")
    assert "olympiad/pool" not in venue.get("nodes")["node-10-40-0-102"]["metadata"]["labels"]
    values = json.loads(venue.get("configmaps", "gpu-operator")["values"]["data"]["values"])
    assert "3x2g.20gb" in values["migManager"]["config"]["data"]["config.yaml"]
    seats_answer(venue)


def test_the_commands_find_the_cluster_through_the_state(venue):
    seats = json.loads(venue.olympiad("status", "--json").stdout)["seats"]
    assert [seat["state"] for seat in seats] == ["ready"] * 3


def test_a_worker_is_prepared_and_holds_no_key_to_the_servers(venue):
    worker, control = venue.machines["worker-1"], venue.machines["control"]
    assert worker.run("systemctl is-enabled apt-daily-upgrade.timer || true") == "disabled"
    assert worker.run("systemctl is-enabled rke2-agent") == "enabled"
    assert worker.run("cat /proc/sys/fs/inotify/max_user_instances") == "8192"
    assert worker.run("stat -c %a /etc/rancher/rke2/config.yaml") == "600"
    assert "node-ip: 10.40.0.111" in worker.run("cat /etc/rancher/rke2/config.yaml.d/*")
    server_token, agent_token = (
        machine.run("sed -n 's/^token: //p' /etc/rancher/rke2/config.yaml")
        for machine in (control, worker)
    )
    assert server_token not in worker.run("cat $(find /etc/rancher -type f)")
    state = [
        path.read_text() for path in (venue.lab.folder / "run/.pulumi").rglob("*") if path.is_file()
    ]
    private_key = (venue.event.folder / "key").read_text().splitlines()[3]
    admin_key = re.search("client-key-data: (.*)", venue.event.outputs()["kubeconfig"])[1]
    for secret in (server_token, agent_token, private_key, admin_key):
        assert not any(secret in text for text in (*state, control.run("journalctl -t sudo")))


def test_a_second_run_changes_nothing(venue):
    before = venue.starts(), venue.processes()
    venue.event.pulumi.run("up", "--yes", "--expect-no-changes")
    assert (venue.starts(), venue.processes()) == before
    assert doctor(venue)["control", "ports"] is None


def test_a_new_ssh_key_restarts_and_replaces_nothing(venue):
    before = venue.starts(), venue.processes()
    public_key = new_key(venue.event.folder / "new_key")
    for machine in venue.machines.values():
        machine.run(f"echo '{public_key}' >/etc/ssh/authorized_keys")
    venue.rke2(ssh={"user": "organiser", "key": "new_key"})
    steps = json.loads(venue.event.pulumi.run("preview", "--json"))["steps"]
    assert {step["op"] for step in steps} == {"same", "update"}
    venue.up()
    assert (venue.starts(), venue.processes()) == before


def test_an_agent_and_a_bastion_restart_nothing(venue, monkeypatch, tmp_path):
    before = venue.starts(), venue.processes()
    monkeypatch.setenv("SSH_AUTH_SOCK", socket := str(tmp_path / "agent"))
    worker = venue.machines["worker-1"]
    with tried(venue), subprocess.Popen(["ssh-agent", "-D", "-a", socket]) as agent:
        worker.run("iptables -A INPUT -p tcp --dport 22 ! -s bastion -j REJECT")
        try:
            eventually((tmp_path / "agent").exists)
            subprocess.run(["ssh-add", venue.event.folder / "new_key"], check=True)
            venue.rke2(ssh={"user": "organiser", "bastion": {"host": "bastion"}})
            assert doctor(venue, "--trust-new")["worker-1", "sudo"] is None
            venue.up()
        finally:
            agent.terminate()
            worker.run("iptables -F INPUT")
    assert (venue.starts(), venue.processes()) == before


def test_a_host_with_another_key_is_not_trusted(venue):
    venue.machines["worker-2"].change_host_key()
    assert "another host key" in doctor(venue, "--trust-new")["worker-2", "ssh"]
    assert re.search("worker-2-prepare.*host key", failure_of_up(venue), re.I | re.S)
    subprocess.run(
        ["ssh-keygen", "-R", "worker-2", "-f", venue.event.folder / "known_hosts"], check=True
    )
    assert doctor(venue, "--trust-new")["worker-2", "ssh"] is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"versions": {"rke2": "v1.38.0+rke2r1"}}, "one minor version at a time"),
        ({"network": {"services": "10.44.0.0/16"}}, "was set up with another"),
        (
            {
                "cluster": {
                    "rke2": {"servers": "worker-1", "ssh": {"user": "organiser", "key": "new_key"}}
                }
            },
            "cannot become 'server",
        ),
    ],
)
def test_a_change_that_would_wreck_a_node_is_refused(venue, change, words):
    before = venue.starts(), venue.processes(), venue.get("nodes").keys()
    with tried(venue):
        venue.event.set(**change)
        assert words in failure_of_up(venue)
    assert (venue.starts(), venue.processes(), venue.get("nodes").keys()) == before


def test_a_worker_is_added_and_waited_for_until_it_has_its_slices(venue):
    starts, processes = venue.starts(), venue.processes()
    venue.workers(*AGENTS, "worker-3")
    doctor(venue, "--trust-new")
    with tried(venue):
        venue.event.set(seats={"readyTimeout": "40s"})
        said = failure_of_up(venue)
    assert "worker worker-3: short of slices: it offers 0 of 3 nvidia.com/mig-2g.20gb" in said
    HARDWARE.advertise(venue.lab)
    venue.up()
    assert (venue.starts(), venue.processes()) == (starts | {"worker-3": 1}, processes)


def test_a_removed_worker_is_drained_and_can_come_back(venue):
    starts = venue.starts()
    assert "worker-2" in workers_of_seats(venue)
    venue.workers("worker-1", "worker-3")
    venue.up()
    assert "worker-2" not in {*venue.get("nodes"), *workers_of_seats(venue)}
    assert venue.starts() == starts
    seats_answer(venue)

    venue.workers(*AGENTS, "worker-3")
    with tried(venue):
        venue.event.set(seats={"readyTimeout": "0s"})
        assert "worker worker-2" in failure_of_up(venue)
    HARDWARE.advertise(venue.lab)
    venue.up()
    assert venue.starts() == starts | {"worker-2": starts["worker-2"] + 1}


def test_a_dead_worker_does_not_block_its_own_removal(venue):
    assert "worker-3" in workers_of_seats(venue)
    venue.machines["worker-3"].plug("down")
    power_off(venue.lab, "worker-3")
    venue.workers(*AGENTS)
    venue.up()
    assert "worker-3" not in {*venue.get("nodes"), *workers_of_seats(venue)}
    seats_answer(venue)


def test_a_first_server_that_was_wiped_rejoins_and_founds_nothing(venue):
    control = venue.machines["control"]
    cluster = control.run("cat /var/lib/rancher/rke2/cluster")
    control.run(
        "systemctl disable --now rke2-server; rm -r /etc/rancher /var/lib/{rancher,olympiad}"
    )
    venue.rke2(timeout="4m")  # Any change to a command runs it again.
    venue.up()
    assert control.run("cat /var/lib/rancher/rke2/cluster") == cluster


def test_an_upgrade_from_a_bundle_goes_servers_first_with_no_network(venue, registry, olympiad):
    for image in (SEAT_IMAGE, *origin.CHART_IMAGES):
        origin.push(registry, image)
    pool = HARDWARE.pool | {"hosts": AGENTS, "gpu": HARDWARE.pool["gpu"] | {"driver": "host"}}
    with origin.serve_files(
        venue.origin
    ) as server:  # On the host's loopback, out of the lab's reach.
        sources = origin.sources(server.url) | {"bundle": "bundle", "mirrors": {"*": registry}}
        venue.event.set(
            sources=sources, versions={"rke2": origin.NEXT_RKE2}, pools={"simulated": pool}
        )
        assert olympiad("bundle", "-C", venue.event.folder).status == 0

        starts, processes = venue.starts(), venue.processes()
        (venue.event.folder / "bundle/rke2" / origin.NEXT_RKE2 / RKE2_IMAGES).write_text("damaged")
        assert re.search(f"got a damaged .*{RKE2_IMAGES}", failure_of_up(venue))
        assert venue.starts() == starts
        assert olympiad("bundle", "-C", venue.event.folder).status == 0
    venue.up()

    def restart(name):
        (start, ready) = (venue.machines[name].events(kind)[-1] for kind in ("start", "ready"))
        assert (start["version"], venue.starts()[name]) == (origin.NEXT_RKE2, starts[name] + 1)
        return start["at"], ready["at"]

    for earlier, later in (*pairwise(SERVERS), *((SERVERS[-1], agent) for agent in AGENTS)):
        assert restart(earlier)[1] < restart(later)[0]
    assert venue.processes() == processes
    held = "ls /var/lib/rancher/rke2/agent/images"
    assert len(venue.machines["control"].run(held).split()) == 4
    assert len(venue.machines["worker-1"].run(held).split()) == 1


def test_destroy_uninstalls_nothing_and_up_takes_the_hosts_back(venue):
    starts = venue.starts()
    venue.event.pulumi.run("destroy", "--yes", "--skip-preview")
    assert "olympiad" not in venue.get("namespaces")

    kill_up_when(venue, lambda: has_a_chart(venue))
    done = venue.olympiad("down", "--yes")
    assert done.returncode == 0, done.stderr
    assert not has_a_chart(venue)
    assert "olympiad" not in venue.get("namespaces")
    venue.up()
    assert venue.starts() == starts
    seats_answer(venue)
