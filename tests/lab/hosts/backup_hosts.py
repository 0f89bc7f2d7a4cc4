"""Two more test hosts: one has the lab's share as a folder, and one keeps its second copy."""

from tests.lab.hosts.machines import Machine
from tests.lab.hosts.venue import Stage

SOURCE, COPIER = "10.40.0.120", "10.40.0.121"


def move_the_share(venue, folder):
    """In the stack file, to that folder of the lab's."""
    (path := venue.lab.share / folder).mkdir(exist_ok=True)
    source = {"host": SOURCE, "path": f"/srv/share/{folder}"}
    storage = {"hostPath": {"path": str(path), "shared": True}}
    venue.event.set(storage=storage, backup={"source": source})


def backup_host(venue, debian_root):
    """The host that copies the share's folder `doomed`."""
    venue.stage = Stage.SPENT  # Both hosts stay, with their keys and the copy.
    public_key = (venue.event.folder / "key.pub").read_text()
    (link := venue.lab.folder / "hosts" / SOURCE / "share").parent.mkdir(parents=True)
    link.symlink_to(venue.lab.share)
    source, copier = (Machine(venue, name, debian_root, public_key) for name in (SOURCE, COPIER))
    source.await_boot()
    copier.await_boot()
    backup = {"host": COPIER, "path": "/srv/copy", "ssh": {"user": "organiser", "key": "key"}}
    venue.event.set(backup=backup, history={"every": "2s"})
    move_the_share(venue, "doomed")
    venue.doctor("--trust-new")
    venue.up()
    return copier
