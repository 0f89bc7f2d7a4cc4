"""For an existing NFS server, the server that keeps the default copy mounts the share itself."""

import pytest

from olympiad.components.backup import scripts
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.sections.backup import MOUNTED_AT
from tests.events import SECRET, event
from tests.lab.storage.emulator import ADDRESS
from tests.lab.storage.share import AS_SEAT, SHARE, set_up, succeeded

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine")]


@pytest.mark.release
def test_it_mounts_the_share_that_the_stack_file_names_now(machine):
    def deploy(path):
        nfs = {"host": ADDRESS, "path": path, "existing": True}
        chosen = event({"storage.nfs": nfs, "cluster.rke2.ssh.user": "organiser"})
        script = scripts.source(chosen, chosen.second_copy, scripts.derive_key(Keyring(SECRET)))
        return machine.ssh("sudo bash -s", script.text)

    succeeded(set_up(machine))
    machine.run(f"{AS_SEAT} mkdir -p {SHARE}/marshal/old {SHARE}/marshal/new/marshal")
    try:
        assert "Export it to this server too" in deploy("/srv/absent").stderr
        for folder, listing in (("old", ""), ("new", "marshal"), ("new", "marshal")):
            succeeded(deploy(f"{SHARE}/marshal/{folder}"))
            assert machine.run(f"ls {MOUNTED_AT}/") == listing
    finally:
        machine.run(f"""
            unit=$(systemd-escape --path {MOUNTED_AT})
            systemctl -q disable --now "$unit.automount"; systemctl stop "$unit.mount"
            rm -r {SHARE}/marshal/old {SHARE}/marshal/new
        """)
