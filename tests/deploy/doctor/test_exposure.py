import asyncio
import socket

import pytest

from olympiad.deploy.doctor import exposure
from olympiad.deploy.doctor.judge import HostFacts
from tests.events import event, plan


@pytest.mark.parametrize(
    ("changes", "facts", "problem"),
    [
        ({}, {}, "lets this machine reach the kubelet"),
        ({}, {"firewall": ""}, "has not closed the cluster's ports"),
        ({"cluster.rke2.admit": ["127.0.0.1"]}, {"admitted": "127.0.0.1/32"}, None),
        (
            {"cluster.rke2.admit": ["127.0.0.0/8"]},
            {"admitted": "127.0.0.0/8"},
            "lets all of 127.0.0.0/8 reach the cluster's ports, this machine among them",
        ),
        ({"cluster.rke2.ssh.bastion.host": "192.0.2.2"}, {}, None),
    ],
)
def test_a_closed_port_must_not_answer_an_outsider(monkeypatch, changes, facts, problem):
    with socket.create_server(("127.0.0.1", 0)) as kubelet:
        port, hall = kubelet.getsockname()[1], plan(changes | {"seats.count": 1})
        monkeypatch.setattr(exposure, "closed_tcp_ports", lambda _: {port: "the kubelet"})
        facts = {"listening": f"22 {port}", "firewall": "yes", "admitted": "192.0.2.10"} | facts
        known = HostFacts(hall, "192.0.2.101", facts, 0)
        trying = exposure.closed_ports(known, hall.event.cluster.rke2, "127.0.0.1", "127.0.0.1")
        found = asyncio.run(trying).problem
    assert (found and found.partition(" (")[0]) == problem


def test_a_public_address_that_the_stack_file_does_not_show_asks_for_login_from():
    def found(addresses, changes=None):
        return [each.problem for each in exposure.public_addresses(event(changes), "a", addresses)]

    assert not found(["127.0.0.1", "10.0.0.5", "100.64.0.1"])
    assert "public address 11.0.0.5, so" in found(["10.0.0.5", "11.0.0.5"])[0]
    assert not found(["11.0.0.5"], {"network.loginFrom": "203.0.113.8"})
