"""The nodes' firewall, and the other things that `up` mends on a host.

The host `bastion` is in no cluster, and stands for a laptop.
"""

import json
from contextlib import contextmanager

import pytest

from tests.lab.hosts.venue import AGENTS, SERVERS, Stage
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots seven hosts and deploys on them often")]

PORTS = "python3 /opt/lab/ports.py"
CLOSED = {"tcp/2379", "tcp/2380", "tcp/5001", "tcp/9100", "tcp/10250", "udp/8472"}
OPEN = {"tcp/22", "tcp/443"}
FLANNEL = "flannel.alpha.coreos.com"


@pytest.fixture
def venue(deployed):
    return deployed


@contextmanager
def listening(machine):
    machine.run(f"systemd-run --collect --unit ports {PORTS} listen tcp/443 {' '.join(CLOSED)}")
    try:
        eventually(lambda: reached(machine, "127.0.0.1") == CLOSED | OPEN)
        yield machine
    finally:
        machine.run("systemctl stop ports")


def reached(machine, address, ports=CLOSED | OPEN, within=""):
    return set(machine.run(f"{within} {PORTS} try {address} {' '.join(ports)}").split())


def test_the_clusters_ports_answer_its_hosts_and_no_laptop(venue):
    laptop, server, worker = (venue.machines[name] for name in ("bastion", "control", "worker-1"))
    assert reached(laptop, server.address, {"tcp/6443", "tcp/9345"}) == {"tcp/6443"}
    with listening(worker):
        worker.run("iptables -I INPUT -j ACCEPT")  # As Calico puts its own rules first.
        for number, machine in enumerate((worker, laptop), 1):
            machine.run(f"ip address replace fd00::{number}/64 dev eth0 nodad")
        found = [reached(*each) for each in ((laptop, worker.address), (laptop, "fd00::1"))]
        worker.run("iptables -F INPUT")
        assert found == [OPEN, OPEN]
        assert reached(server, worker.address) == CLOSED | OPEN


@pytest.mark.release
def test_a_laptop_cannot_use_a_node_as_its_way_to_a_pod(venue):
    laptop, worker = venue.machines["bastion"], venue.machines["worker-2"]
    in_pod, pod = "nsenter --net=/run/netns/pod", "10.42.200.2"
    worker.run(f"""
        ip netns add pod
        ip link add cali1 up type veth peer name eth0 netns pod
        ip address add 10.42.200.1/24 dev cali1
        {in_pod} sh -c 'ip link set eth0 up; ip address add {pod}/24 dev eth0
            ip route add default via 10.42.200.1'
        unshare --mount-proc --pid --fork sysctl -q net.ipv4.ip_forward=1
        systemd-run --collect --unit pod {in_pod} {PORTS} listen tcp/8888
        iptables -t nat -A PREROUTING -d 10.43.200.2 -j DNAT --to {pod}
        iptables -t nat -A PREROUTING -d {worker.address} -p tcp --dport 80 -j DNAT --to {pod}:8888
        iptables -t nat -A POSTROUTING -s 10.42.0.0/16 -j MASQUERADE
        ip route add 10.42.201.9 via {laptop.address}
    """)
    server = venue.machines["control"].address
    laptop.run(f"""
        ip address add 10.42.201.9/32 dev lo
        ip route add 10.42.0.0/15 via {worker.address}
        ip route add {server} via {worker.address} src 10.42.201.9
    """)
    ways_in = {pod: {"tcp/8888"}, "10.43.200.2": {"tcp/8888"}, server: {"tcp/9345"}}
    try:
        eventually(lambda: reached(laptop, worker.address, {"tcp/80"}))  # As Traefik's host port.
        assert not any(reached(laptop, *way) for way in ways_in.items())
        assert reached(worker, server, {"tcp/9345"}, within=in_pod)
        with listening(worker):  # As Prometheus does.
            assert reached(worker, "10.42.200.1", within=in_pod) == CLOSED | OPEN
        worker.run("systemctl stop olympiad-firewall; iptables -t mangle -F FORWARD")
        assert all(reached(laptop, *way) for way in ways_in.items())
    finally:
        laptop.run(f"ip route delete 10.42.0.0/15; ip route delete {server}; ip route flush cache")
        laptop.run("ip address delete 10.42.201.9/32 dev lo")
        worker.run("systemctl stop pod; ip netns delete pod; iptables -t nat -F")
        worker.run("ip route delete 10.42.201.9; systemctl start olympiad-firewall")


@pytest.mark.release
def test_a_host_is_closed_again_before_rke2_starts_at_a_boot(venue):
    (worker := venue.machines["worker-2"]).reboot()
    eventually(lambda: worker.run("systemctl is-active rke2-agent || true") == "active")
    show = "systemctl show --value -p ExecMainStartTimestampMonotonic"
    assert 0 < int(worker.run(f"{show} olympiad-firewall")) < int(worker.run(f"{show} rke2-agent"))
    with listening(worker):
        assert reached(venue.machines["bastion"], worker.address) == OPEN
        assert reached(venue.machines["control"], worker.address) == CLOSED | OPEN


@pytest.mark.release
def test_open_hosts_are_found_and_then_mended_with_no_restart(venue):
    """They are as a release without the firewall left them, with Canal on the wrong interface, and
    one has Ubuntu 26.04's AppArmor setting, and a stand-in for dnf. None has its kernel's modules.
    """
    before, worker = (venue.starts(), venue.processes()), venue.machines["worker-1"]
    for name in AGENTS + SERVERS[1:]:
        venue.machines[name].run("/usr/local/sbin/olympiad-firewall remove")
    venue.machines["control"].run("iptables -t mangle -I INPUT -j ACCEPT")
    found = venue.doctor()
    venue.machines["control"].run("iptables -t mangle -D INPUT -j ACCEPT")
    assert found["worker-1", "closed"] == "has not closed the cluster's ports"
    assert found["control", "closed"] == "lets this machine reach RKE2's supervisor (9345)"

    setting = "/proc/sys/kernel/apparmor_restrict_unprivileged_unconfined"
    worker.run(f"""
        mkdir -p /run/kernel/random; cp /proc/sys/kernel/random/boot_id /run/kernel/random
        mount --bind /run/kernel /proc/sys/kernel; echo 1 >{setting}
        printf '#!/bin/sh\\necho "$@" >/run/asked' >/usr/local/bin/dnf; chmod +x /usr/local/bin/dnf
    """)
    for node, chosen in {"node-10-40-0-102": "203.0.113.254", "control": "10.40.0.101"}.items():
        venue.lab.kubectl("annotate", "node", node, "--overwrite", f"{FLANNEL}/public-ip={chosen}")
        spec = json.dumps({"spec": {"nodeName": node}})
        canal = ("--labels=k8s-app=canal", "--image=canal.invalid/canal:1", f"--overrides={spec}")
        venue.lab.kubectl("run", "--namespace=kube-system", f"canal-{node}", *canal)
    venue.have_every_script_run()
    venue.up()

    assert worker.run(f"cat {setting}; umount /proc/sys/kernel") == "0"
    assert "unconfined = 0" in worker.run("cat /etc/sysctl.d/*.conf")
    asked = worker.run("cat /run/asked; rm /usr/local/bin/dnf")
    assert asked == f"-qy install kernel-modules-extra-{worker.run('uname -r')}"
    annotations = venue.get("nodes")["worker-1"]["metadata"]["annotations"]
    assert annotations[f"{FLANNEL}/node-public-ip"] == worker.address
    canals = ("pods", "--namespace=kube-system", "--selector=k8s-app=canal")
    pods = (p["metadata"] for p in json.loads(venue.lab.kubectl("get", *canals, "-ojson"))["items"])
    assert [pod["name"] for pod in pods if "deletionTimestamp" not in pod] == ["canal-control"]
    venue.lab.kubectl("delete", *canals, "--force")
    found = venue.doctor()
    assert [found[name, "closed"] for name in SERVERS + AGENTS] == [None] * 5
    assert (venue.starts(), venue.processes()) == before


@pytest.mark.release
def test_a_worker_is_added_and_removed_while_another_is_dead(venue):
    laptop, live, dead, new = (venue.machines[n] for n in ("bastion", *AGENTS, "worker-3"))
    starts = venue.starts()
    with venue.becoming(Stage.SPENT), listening(live), listening(dead):
        assert reached(new, live.address) == OPEN
        venue.workers(*AGENTS, new.name)
        assert venue.doctor("--trust-new")[new.name, "ports"] is None
        dead.plug("down")
        said = venue.run_olympiad("up", "--yes", "--no-wait").stderr
        assert f"The firewall of {dead.name} was not updated" in said
        assert reached(new, live.address) == CLOSED | OPEN

        # The dead one returns, and learns the address that Flannel gives the new node.
        venue.lab.kubectl("annotate", "node", new.name, f"{FLANNEL}/public-ip={new.address}")
        dead.plug("up")
        eventually(lambda: reached(new, dead.address) == CLOSED | OPEN, seconds=90)
        assert reached(laptop, dead.address) == OPEN

        new.plug("down")
        venue.workers(*AGENTS)
        venue.run_olympiad("up", "--yes", "--no-wait")
        new.plug("up")
        eventually(lambda: reached(new, "10.40.0.101", {"tcp/22", "tcp/9345"}) == {"tcp/22"})
        eventually(lambda: reached(new, live.address) == OPEN)
        assert venue.starts() == starts | {new.name: 1}
