"""Test hosts: real Debian, systemd and sshd, each in namespaces of its own inside a lab."""

import json
import os
import shutil
import signal
import subprocess
from importlib.resources import files
from pathlib import Path

from olympiad.lab.authority import issue
from olympiad.lab.machine import cgroups
from tests.lab.debian import new_key, personalise
from tests.waiting import eventually

ADDRESSES = {
    "bastion": "10.40.0.100",
    "control": "10.40.0.101",  # A name in the certificate of the lab's API server.
    "10.40.0.102": "10.40.0.102",
    "10.40.0.103": "10.40.0.103",
    # Once one of these has joined, the lab's real kubelet of that name runs its seats.
    **{f"worker-{number}": f"10.40.0.11{number}" for number in (1, 2, 3)},
}
HOSTS_FILE = "".join(
    f"{address} {name}\n" for name, address in {"localhost": "127.0.0.1", **ADDRESSES}.items()
)


class Machine:
    def __init__(self, hall, name, debian, public_key):
        self.hall, self.name, self.address = hall, name, ADDRESSES.get(name, name)
        self.folder = hall.lab.folder / "hosts" / name
        self.disk = self.folder / "upper"
        self._install(public_key)
        unified = Path("/sys/fs/cgroup/unified")
        top = unified if unified.exists() else unified.parent
        self.cgroup = top / cgroups.name_for(hall.lab.folder) / f"host-{name}"
        script = files(__package__) / "host.sh"
        self._command = hall.inside("bash", script, self.folder, self.address, debian, self.cgroup)
        self._boot()

    def _boot(self):
        with (self.folder / "boot.log").open("w") as log:
            self.process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def reboot(self):
        """As after a power cut. It keeps its disk, and gets a new network with no rules."""
        os.kill(self._init(), signal.SIGKILL)
        self.process.wait(30)
        link = f"host-{self.address.rpartition('.')[2]}"
        self.hall.run_inside("sh", "-c", f"ip link delete {link}; ip netns delete {link}")
        for group, _, _ in os.walk(self.cgroup, topdown=False):
            Path(group).rmdir()
        self._boot()
        self.await_boot()

    def _init(self):
        init = (self.cgroup / "init.scope/cgroup.procs").read_text().split()
        return next(int(n) for n in init if Path(f"/proc/{n}/comm").read_text() == "systemd\n")

    def _install(self, public_key):
        personalise(self.disk, public_key)
        (self.disk / "etc/hosts").write_text(HOSTS_FILE)
        lab = self.disk / "opt/lab"
        lab.mkdir(parents=True)
        os.link(shutil.which("kubectl", path=self.hall.lab.path), lab / "kubectl")
        shutil.copy(self.hall.lab.folder / "run/admin.conf", lab)
        shutil.copy(files(__package__) / "stand_ins/ports.py", lab)
        issue(lab, "invalid")
        card = self.folder / "bus/pci/devices/0000:01:00.0"
        card.mkdir(parents=True)
        for name, value in {"vendor": "0x10de", "device": "0x20b2", "class": "0x030200"}.items():
            (card / name).write_text(f"{value}\n")

    def await_boot(self):
        def sshd_runs():
            assert self.process.poll() is None, (self.folder / "boot.log").read_text()
            return (self.cgroup / "system.slice/ssh.service").exists() and ":22 " in self.run(
                "ss -ltn"
            )

        eventually(sshd_runs)

    def run(self, script):
        """As root at its console, not over the network."""
        enter = ["nsenter", f"--target={self._init()}", "--mount", "--net", "--pid", "--uts"]
        command = [*enter, "/bin/bash", "-euc", script]
        done = subprocess.run(
            command, capture_output=True, text=True, env={"PATH": "/usr/sbin:/usr/bin"}
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def plug(self, state):
        self.hall.run_inside("ip", "link", "set", f"host-{self.address.rpartition('.')[2]}", state)

    def events(self, kind):
        """What its RKE2 has done."""
        log = self.disk / "var/log/rke2-events"
        events = map(json.loads, log.read_text().splitlines() if log.exists() else ())
        return [event for event in events if event["event"] == kind]

    def change_host_key(self):
        (key := self.folder / "next_key").unlink(missing_ok=True)
        new_key(key)
        self.run(f"echo '{key.read_text()}' >/etc/ssh/ssh_host_ed25519_key; rm -f /etc/ssh/*.pub")
