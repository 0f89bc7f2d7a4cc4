"""Setting the share up on the emulated machine, and mounting it there."""

from olympiad.components.nfs_server import DEADLINE, nfs_script
from olympiad.components.volumes import NFS_OPTIONS
from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.hosts.script import as_root
from tests.events import plan
from tests.lab.storage.emulator import ADDRESS

SHARE = "/srv/olympiad"
AS_SEAT = "setpriv --reuid 1000 --regid 100 --clear-groups"


def set_up(machine, changes=None):
    small = {
        "pools.a100.hosts": ADDRESS,
        "seats.count": 2,
        "seats.disk": "20Mi",
        "storage.nfs.format": "/dev/vdb",
    }
    planned = plan(small | (changes or {}))
    script = nfs_script(planned, planned.event.storage.nfs)
    done = machine.ssh(as_root(Ssh(user="organiser"), DEADLINE), script.text)
    end_grace(machine)
    return done


def end_grace(machine):
    """A server that has just started keeps everyone waiting for clients that it once had."""
    machine.attempt("echo Y >/proc/fs/nfsd/v4_end_grace")


def succeeded(done):
    assert done.returncode == 0, done.stderr


def mount(folder, server=ADDRESS, share=SHARE):
    """As csi-driver-nfs would."""
    place, options = f"/mnt{share}/{folder}", ",".join(NFS_OPTIONS)
    return f"mkdir -p {place}; mount -t nfs -o {options} {server}:{share}/{folder} {place}\n"
