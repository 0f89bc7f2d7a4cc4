"""What the lab's own kernel cannot show of a fence: cgroup v2, and a cut-off client of real NFS."""

import inspect
from importlib.resources import files

import pytest

from olympiad.marshal.recovery import freezer
from tests.lab.storage.share import AS_SEAT, SHARE, mount, set_up, succeeded

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine")]

UID = "0f3a-77"
SLICE = f"kubepods-pod{UID.replace('-', '_')}.slice"
SAVING = (files("olympiad.seat") / "seat_files.py").read_text()
SAVER = """
import os, sys, time
with replacing(sys.argv[1]) as file:
    open("/tmp/opened", "w")
    while not os.path.exists("/tmp/cut"):
        time.sleep(0.1)
    file.write("stale"); file.flush()
    time.sleep(600)
"""
CUT = "OUTPUT -p tcp --dport 2049 -j DROP"


def fence(machine, step):
    code = f"{inspect.getsource(freezer)}\nFreezer(Path('/sys/fs/cgroup')).{step}"
    as_a_warden = "sudo unshare --cgroup setpriv --bounding-set=-all,+kill python3"
    succeeded(machine.ssh(as_a_warden, code))


def start(machine, command):
    """As the kubelet's systemd driver would place a pod."""
    machine.run(f"systemd-run -q --collect --slice {SLICE} {AS_SEAT} {command}")


def test_a_frozen_pod_writes_nothing_until_it_is_thawed(machine):
    def grows():
        return machine.run("a=$(wc -c </tmp/t); sleep 2; [ $a = $(wc -c </tmp/t) ] || echo yes")

    start(machine, "sh -c 'while :; do echo >>/tmp/t; sleep 0.1; done'")
    fence(machine, f"set({UID!r}, frozen=True)")
    assert not grows()
    fence(machine, f"set({UID!r}, frozen=False)")
    assert grows()
    fence(machine, f"end({UID!r})")
    assert not grows()


def test_a_save_caught_by_the_cut_never_lands_on_a_later_one(machine):
    succeeded(set_up(machine))
    home = f"{SHARE}/homes/seat-02"
    machine.run(mount("homes/seat-02") + f"{AS_SEAT} sh -c 'echo first >/mnt{home}/notebook'")
    succeeded(machine.ssh("cat >/tmp/save.py", SAVING + SAVER))
    start(machine, f"python3 /tmp/save.py /mnt{home}/notebook")
    machine.run("until [ -e /tmp/opened ]; do sleep 0.1; done")
    machine.run(f"iptables -A {CUT}; touch /tmp/cut; sleep 2")
    fence(machine, f"set({UID!r}, frozen=True)")
    assert machine.run(f"cat {home}/.~* {home}/notebook") == "first"  # The client still holds it.

    machine.run(f"echo later >{home}/notebook; iptables -D {CUT}")
    fence(machine, f"end({UID!r})")
    assert machine.run(f"sync; cat {home}/.~* {home}/notebook") == "stalelater"
    machine.run(f"rm {home}/.~* {home}/notebook; umount /mnt{home}")
