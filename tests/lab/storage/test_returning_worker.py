"""A worker is cut off with changes unsent, its seat moves, and the worker comes back.

One NFS client is that worker, one is the steward's, and a third takes the seat. Of two homes and
two journals, one of each is not renewed: it shows that the changes do arrive, and do harm.
"""

import json
import shlex
from pathlib import Path

import pytest

from olympiad.components.volumes import NFS_OPTIONS
from tests.lab.storage.clients import HALL, PYTHON, QUOTA
from tests.lab.storage.emulator import ADDRESS
from tests.lab.storage.share import AS_SEAT

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine"), pytest.mark.release]

CUT = "INPUT -i seats -j DROP"
HOMES = RENEWED, UNPROTECTED = "seat-01", "seat-02"
LATER = dict.fromkeys(["buffered", "mapped", "flying", "emptied", "renamed", "removed"], "later")
LATER |= {"top": "later", "model": "later", "new.tmp": "draft"}


def command(function, *arguments):
    return f"{PYTHON} returning.py {function} {shlex.quote(json.dumps(arguments))}"


def mount(client, folder):
    """As the kubelet does for a pod: that folder alone, and only now."""
    place, options = f"/mnt/{client}/{folder}", ",".join(NFS_OPTIONS)
    mounting = f"hostname {client}; mount -t nfs -o {options} {ADDRESS}:{HALL}/{folder} {place}"
    return (
        f"mkdir -p {place}; nsenter --net=/run/netns/{client} unshare --uts sh -ec '{mounting}'\n"
    )


def test_what_a_worker_sends_when_it_returns_changes_nothing_of_a_seat_that_moved(clients):
    machine = clients.machine

    def call(function, *arguments):
        return json.loads(machine.run(command(function, *arguments)))

    def start(function, *arguments):
        plain = command(function, *arguments).removeprefix("sudo ")
        return f"systemd-run -q --collect --slice lost.slice {plain}\n"

    clients.empty()
    clients.copy_in(Path(__file__).parent, ["returning.py"], "/opt/marshal")
    machine.run("install -d -o 1000 /tmp/worker\n" + mount("seats", "marshal"))
    for home in HOMES:
        machine.run(
            mount("seats", f"homes/{home}")
            + start("old_seat", f"/mnt/seats/homes/{home}")
            + "timeout 120 sh -c 'until rm /tmp/worker/opened; do sleep 0.2; done' 2>/dev/null"
        )
    machine.run(
        "".join(start("old_steward", f"/mnt/seats/marshal/{home}.journal") for home in HOMES)
        + f"timeout 120 sh -c 'until [ $(cat {HALL}/marshal/*.journal | wc -l) = 2 ]; do :; done'\n"
        + f"sleep 1; iptables -A {CUT}; touch /tmp/worker/cut; sleep 2\n"
        + "echo 1 >/sys/fs/cgroup/lost.slice/cgroup.freeze"
    )
    try:
        assert call("steward", RENEWED) == ""
        for home in HOMES:
            machine.run(mount("other", f"homes/{home}"))
            assert call("new_seat", f"/mnt/other/homes/{home}") == dict.fromkeys(LATER, "first")
            call("new_steward", f"/share/marshal/{home}.journal", home == RENEWED)
    finally:
        # The warden learns that the pods are gone only after the kernel has begun to send.
        machine.run(f"""
            iptables -D {CUT}; nsenter --net=/run/netns/seats ss -K dport 2049 >/dev/null || true
            timeout 150 stat -f /seats/datasets/ >/dev/null; sleep 3
            echo 1 >/sys/fs/cgroup/lost.slice/cgroup.kill; systemctl stop lost.slice; sync
        """)
    harmed = call("contents", f"{HALL}/homes/{UNPROTECTED}")
    assert {harmed[name] for name in ("buffered", "mapped", "flying", "model")} == {"STALE"}
    assert (harmed["emptied"], harmed["top"], harmed["renamed"]) == ("", "", "draft")
    assert "removed" not in harmed
    assert call("contents", f"{HALL}/homes/{RENEWED}") == LATER
    journals = [machine.run(f"cat {HALL}/marshal/{home}.journal") for home in HOMES]
    assert journals == ["first\nlater", "first\nSTALE"]

    # The worker can have the seat again, and the new folder has the old one's quota.
    place = f"/mnt/seats/homes/{RENEWED}"
    machine.run(f"umount {place}\n" + mount("seats", f"homes/{RENEWED}"))
    assert call("contents", place) == LATER
    assert machine.run(f"{AS_SEAT} df --output=size -B1 {place}").split()[-1] == str(QUOTA)
    machine.run("umount /mnt/seats/marshal /mnt/{seats,other}/homes/*")
