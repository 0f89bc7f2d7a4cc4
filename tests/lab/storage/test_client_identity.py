"""The name by which a node is known to the NFS server, with a real kernel."""

import re
from importlib.resources import files

import pytest

from olympiad.components.rke2 import scripts
from olympiad.config.plan.credentials import Keyring
from tests.events import SECRET, event
from tests.lab.storage.clients import HALL
from tests.lab.storage.emulator import ADDRESS
from tests.lab.storage.share import AS_SEAT

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine")]


def test_a_client_that_is_connected_is_not_disturbed_and_the_next_has_the_identity(clients):
    def names():
        return set(machine.run("sed -n 's/^name: //p' /proc/fs/nfsd/clients/*/info").splitlines())

    machine, script = clients.machine, scripts.prepare(event(), Keyring(SECRET), "192.0.2.101", {})
    identity, before = script.values["nfs_client"], names()
    step = re.search(r"^name_the_nfs_client\(\) \{.*?^\}", script.text, re.DOTALL | re.MULTILINE)
    common = (files("olympiad.deploy.hosts") / "common.sh").read_text()
    machine.run(f"{common}\nnfs_client={identity}\n{step[0]}\nname_the_nfs_client")
    machine.run(f"{AS_SEAT} dd if=/etc/hostname of=/seats/homes/seat-01/saved conv=fsync")
    assert names() == before
    assert f"options nfs nfs4_unique_id={identity}" in machine.run("modprobe -c")

    mount = f"mount -t nfs -o nfsvers=4.1 {ADDRESS}:{HALL}/homes /other/homes"
    machine.run(f"""
        umount /other/*
        nsenter --net=/run/netns/other unshare --uts sh -ec 'hostname seats; {mount}'
    """)
    assert {'"Linux NFSv4.1 seats"', f'"Linux NFSv4.1 {identity}/seats"'} <= names()
