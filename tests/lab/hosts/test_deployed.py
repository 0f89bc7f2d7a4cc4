"""Hosts that run a hall, through the changes of an event."""

import json
import re
import subprocess

import pytest

from olympiad.lab.faults import power_off, without_slices
from tests.lab.debian import new_key
from tests.lab.hosts.venue import AGENTS, SERVERS, Stage
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots seven hosts and deploys on them often")]


@pytest.fixture
def venue(deployed):
    return deployed


def test_the_hosts_are_one_cluster_whose_seats_answer(venue):
    machines = [venue.machines[name] for name in (*SERVERS, *AGENTS)]
    assert len({machine.run("cat /var/lib/rancher/rke2/cluster") for machine in machines}) == 1
    assert "server: https://control:6443" in venue.event.outputs()["kubeconfig"]
    labels = venue.get("nodes")["worker-1"]["metadata"]["labels"]
    assert (labels["olympiad/pool"], labels["nvidia.com/mig.config"]) == ("simulated", "3x2g.20gb")
    assert "olympiad/pool" not in venue.get("nodes")["node-10-40-0-102"]["metadata"]["labels"]
    values = json.loads(venue.get("configmaps", "gpu-operator")["values"]["data"]["values"])
    assert "3x2g.20gb" in values["migManager"]["config"]["data"]["config.yaml"]
    found = venue.doctor()
    assert found["control", "ports"] is None  # They are in use, but by RKE2.
    assert found["control", "closed"] is None
    venue.seats_answer()


def test_the_commands_find_the_cluster_through_the_state(venue):
    seats = venue.json("status")["seats"]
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


@pytest.mark.release
def test_a_new_ssh_key_an_agent_and_a_bastion_restart_and_replace_nothing(
    venue, monkeypatch, tmp_path
):
    before, worker = (venue.starts(), venue.processes()), venue.machines["worker-1"]
    (key := venue.event.folder / "key").unlink()
    public_key = new_key(key)
    for machine in venue.machines.values():
        machine.run(f"echo '{public_key}' >/etc/ssh/authorized_keys")
    steps = json.loads(venue.event.pulumi.run("preview", "--json"))["steps"]
    assert {step["op"] for step in steps} == {"same", "update"}

    monkeypatch.setenv("SSH_AUTH_SOCK", socket := str(tmp_path / "agent"))
    with venue.tried(), subprocess.Popen(["ssh-agent", "-D", "-a", socket]) as agent:
        worker.run("iptables -A INPUT -p tcp --dport 22 ! -s bastion -j REJECT")
        try:
            eventually((tmp_path / "agent").exists)
            subprocess.run(["ssh-add", key], check=True)
            venue.rke2(ssh={"user": "organiser", "bastion": {"host": "bastion"}})
            assert venue.doctor("--trust-new")["worker-1", "sudo"] is None
            venue.up()
        finally:
            agent.terminate()
            worker.run("iptables -F INPUT")
    assert (venue.starts(), venue.processes()) == before


@pytest.mark.release
def test_a_host_with_another_key_is_not_trusted(venue):
    venue.machines["worker-2"].change_host_key()
    assert "another host key" in venue.doctor("--trust-new")["worker-2", "ssh"]
    venue.have_every_script_run()
    assert re.search("worker-2-prepare.*host key", venue.failure_of_up(), re.I | re.S)
    subprocess.run(
        ["ssh-keygen", "-R", "worker-2", "-f", venue.event.folder / "known_hosts"], check=True
    )
    assert venue.doctor("--trust-new")["worker-2", "ssh"] is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"versions": {"rke2": "v1.38.0+rke2r1"}}, "one minor version at a time"),
        ({"network": {"services": "10.44.0.0/16"}}, "was set up with another"),
        (
            {
                "cluster": {
                    "rke2": {"servers": "worker-1", "ssh": {"user": "organiser", "key": "key"}}
                }
            },
            "cannot become 'server",
        ),
    ],
)
@pytest.mark.release
def test_a_change_that_would_wreck_a_node_is_refused(venue, change, words):
    before = venue.starts(), venue.processes(), venue.get("nodes").keys()
    with venue.tried(**change):
        assert words in venue.failure_of_up()
    assert (venue.starts(), venue.processes(), venue.get("nodes").keys()) == before


@pytest.mark.release
def test_workers_are_added_drained_taken_back_and_removed_when_dead(venue):
    def workers_of_seats():
        return {pod["spec"]["nodeName"] for pod in venue.get("pods").values()}

    starts, processes = venue.starts(), venue.processes()
    with venue.becoming(Stage.DEPLOYED):
        # A new one is waited for until it has its slices, and restarts nothing.
        venue.workers(*AGENTS, "worker-3")
        venue.doctor("--trust-new")
        with without_slices(venue.lab, "worker-3"), venue.tried(seats={"readyTimeout": "20s"}):
            said = venue.failure_of_up()
        assert "worker worker-3: short of slices: it offers 0 of 3 nvidia.com/mig-2g.20gb" in said
        starts |= {"worker-3": 1}
        assert (venue.starts(), venue.processes()) == (starts, processes)

        # One that is removed is drained.
        assert "worker-2" in workers_of_seats()
        venue.workers("worker-1", "worker-3")
        venue.up()
        assert "worker-2" not in {*venue.get("nodes"), *workers_of_seats()}
        assert venue.starts() == starts
        venue.seats_answer()

        # It can come back.
        venue.workers(*AGENTS, "worker-3")
        with without_slices(venue.lab, "worker-2"), venue.tried(seats={"readyTimeout": "0s"}):
            assert "worker worker-2" in venue.failure_of_up()

        # One that is dead does not block its own removal.
        assert "worker-3" in workers_of_seats()
        venue.machines["worker-3"].plug("down")
        power_off(venue.lab, "worker-3")
        venue.workers(*AGENTS)
        venue.up()
        assert "worker-3" not in {*venue.get("nodes"), *workers_of_seats()}
        assert venue.starts() == starts | {"worker-2": starts["worker-2"] + 1}
        venue.seats_answer()


@pytest.mark.release
def test_a_first_server_that_was_wiped_rejoins_and_founds_nothing(venue):
    control = venue.machines["control"]
    cluster = control.run("cat /var/lib/rancher/rke2/cluster")
    control.run(
        "systemctl disable --now rke2-server; rm -r /etc/rancher /var/lib/{rancher,olympiad}"
    )
    venue.have_every_script_run()
    venue.up()
    assert control.run("cat /var/lib/rancher/rke2/cluster") == cluster


@pytest.mark.release
def test_destroy_uninstalls_nothing_and_up_takes_the_hosts_back(venue):
    starts = venue.starts()
    venue.event.pulumi.run("destroy", "--yes", "--skip-preview")
    assert "olympiad" not in venue.get("namespaces")

    venue.kill_up_when(venue.has_a_chart)
    venue.olympiad("down", "--yes")
    assert not venue.has_a_chart()
    assert "olympiad" not in venue.get("namespaces")
    venue.up()
    assert venue.starts() == starts
    venue.seats_answer()
