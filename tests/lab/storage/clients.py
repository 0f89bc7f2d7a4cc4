"""Three NFS clients of the product's own share, in the emulated machine.

Each mounts from a network namespace of its own, so it has its own caches and its own lease.
/seats is the seats' worker; /share is the steward's; /other is a worker that the steward may move
to, mounted as the last release did.
"""

import bz2
import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from olympiad.components.marshal import code
from olympiad.components.volumes import NFS_OPTIONS, STEWARD_NFS_OPTIONS, TASKS_NFS_OPTIONS
from tests.lab.storage.emulator import ADDRESS, Emulator
from tests.lab.storage.share import AS_SEAT, set_up, succeeded

HALL, QUOTA = "/srv/hall", 64 * 2**20
MOUNTS = {
    "seats": {"homes": NFS_OPTIONS, "marshal/released": TASKS_NFS_OPTIONS, "datasets": NFS_OPTIONS},
    "share": dict.fromkeys(["homes", "marshal", "datasets", "models"], STEWARD_NFS_OPTIONS),
    "other": dict.fromkeys(["homes", "marshal"], NFS_OPTIONS),
}
PYTHON = f"sudo {AS_SEAT} env -C /opt/marshal python3"


@dataclass
class Clients:
    machine: Emulator

    def play(self, scene, *arguments):
        """What that function of scenes.py returns."""
        done = self.machine.ssh(f"{PYTHON} scenes.py {scene}", json.dumps(arguments))
        succeeded(done)
        return json.loads(done.stdout)

    def empty(self):
        self.machine.run(f"""
            cd /share/marshal
            {AS_SEAT} find /seats/homes/seat-0{{1,2}} -mindepth 1 -delete
            {AS_SEAT} find . -mindepth 1 ! -path ./released ! -path ./tasks -delete
        """)

    def copy_in(self, folder, paths, to):
        self.unpack(subprocess.check_output(["tar", "-chC", folder, *paths]), to)

    def unpack(self, tar, to):
        unpack = f"mkdir -p {to} && tar -xC {to} && chown -R 1000 {to}"
        subprocess.run([*self.machine.login(), f"sudo sh -c '{unpack}'"], input=tar, check=True)


@contextmanager
def connected(machine):
    addresses = {client: f"10.9.{number}.2" for number, client in enumerate(MOUNTS)}
    hall = {"storage.nfs.path": HALL, "storage.nfs.format": "/dev/vdd", "seats.disk": "64Mi"}
    succeeded(set_up(machine, hall | {"pools.a100.hosts": list(addresses.values())}))
    machine.run("".join(_client(client, address) for client, address in addresses.items()))
    (clients := Clients(machine)).unpack(bz2.decompress(code.archive()), "/opt/marshal")
    clients.copy_in(Path(__file__).parent, ["scenes.py"], "/opt/marshal")
    machine.run("install -d -o 1000 /var/marshal")
    try:
        yield clients
    finally:
        machine.run("umount -a -t nfs4; ip -all netns delete")


def _client(name, address):
    gateway = address.removesuffix("2") + "1"
    mounts = "".join(
        f"mkdir -p /{name}/{folder}\n"
        f"mount -t nfs -o {','.join(options)} {ADDRESS}:{HALL}/{folder} /{name}/{folder}\n"
        for folder, options in MOUNTS[name].items()
    )
    return f"""
        ip netns add {name}
        ip link add {name} type veth peer eth0 netns {name}
        ip address add {gateway}/24 dev {name}; ip link set {name} up
        ip -n {name} address add {address}/24 dev eth0; ip -n {name} link set eth0 up
        ip -n {name} route add default via {gateway}
        nsenter --net=/run/netns/{name} unshare --uts sh -ec 'hostname {name}; {mounts}'
    """
