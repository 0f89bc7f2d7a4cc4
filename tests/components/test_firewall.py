import asyncio

from olympiad.components.rke2 import firewall, scripts
from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.hosts import run
from olympiad.errors import OlympiadError
from tests.events import SECRET, event

SERVER, WORKER, DEAD = "192.0.2.10", "192.0.2.101", "192.0.2.102"


def values(changes):
    venue = event(changes)
    return scripts.firewall(venue, venue.cluster.rke2, WORKER, []).values


def test_the_organisers_ports_and_the_laptops_are_never_closed():
    assert {"tcp 2379", "tcp 5001", "tcp 9100", "tcp 10250", "udp 8472"} < set(values({})["ports"])
    assert not {"tcp 22", "tcp 80", "tcp 443", "tcp 6443"} & set(values({})["ports"])
    assert "tcp 8081" in values({})["ports"]
    assert "tcp 8081" not in values({"cluster.rke2.ssh.port": 8081})["ports"]


def test_a_new_worker_changes_no_resource_of_the_others():
    """So Pulumi does not visit them, and one that is dead cannot fail the deployment."""

    def texts(venue):
        keyring = Keyring(SECRET)
        made = scripts.prepare(venue, keyring, WORKER, {}), scripts.join(venue, keyring, WORKER)
        return [script.text for script in made]

    assert texts(event()) == texts(event({"pools.a100.hosts": "192.0.2.[101:123]"}))


def test_every_node_admits_all_addresses_of_all_nodes_and_a_dead_one_only_warns(monkeypatch):
    given = {}

    async def run_script(logins, script, deadline):
        if script.host == DEAD:
            raise OlympiadError("it does not answer")
        given[script.host] = script.values
        return ""

    monkeypatch.setattr(run, "run_script", run_script)
    changes = {"pools.a100.hosts": [WORKER, DEAD, "gpu3"], "seats.count": 1}
    venue = event(changes | {"cluster.rke2.admit": "198.51.100.0/28"})
    printed = "Welcome!\naddress 10.0.0.7\naddress 127.0.0.1\naddress 1; reboot"
    (warning,) = asyncio.run(firewall.apply_rules(venue, venue.cluster.rke2, printed))
    assert warning.startswith(f"The firewall of {DEAD} was not updated: it does not answer")
    assert given.keys() == {SERVER, WORKER, "gpu3"}
    for each in given.values():
        assert each["admitted"] == ["10.0.0.7", SERVER, WORKER, DEAD, "198.51.100.0/28"]
        assert each["hosts"] == ["gpu3"]
