"""The storage script on real systemd, XFS and NFS. The machine is its own client."""

import math

import pytest

from olympiad.components.nfs_server import DEADLINE
from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.hosts.script import as_root
from olympiad.staff.wipe.hosts import script_for
from tests.events import plan
from tests.lab.storage.share import AS_SEAT, SHARE, end_grace, mount, set_up, succeeded

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine")]


def write(machine, seat, mebibytes, share=SHARE):
    """Over NFS, only a sync learns of a full quota."""
    file = f"/mnt{share}/homes/{seat}/work"
    done = machine.attempt(
        f"{AS_SEAT} dd if=/dev/zero of={file} bs=1M count={mebibytes} conv=fsync"
    )
    assert done.returncode == 0 or "No space left" in done.stderr or "quota" in done.stderr
    return done.returncode == 0


@pytest.fixture
def share(machine):
    succeeded(set_up(machine))
    machine.run("".join(map(mount, ("homes/seat-01", "homes/seat-02", "datasets", "volumes"))))
    yield
    machine.run("umount -a -t nfs4")


@pytest.mark.parametrize(
    "data", ["mkfs.xfs -qf /dev/vdc", "echo thesis | dd of=/dev/vdc bs=1M seek=9 conv=notrunc"]
)
def test_a_disk_that_holds_data_is_never_formatted(machine, data):
    fingerprint = "head -c 16M /dev/vdc | cksum; cat /etc/fstab"
    before = machine.run(f"blkdiscard -fz -l 64M /dev/vdc; {data}; {fingerprint}")
    done = set_up(machine, {"storage.nfs.path": "/srv/other", "storage.nfs.format": "/dev/vdc"})
    assert "192.0.2.20: /dev/vdc holds data, and was not formatted" in done.stderr
    assert (done.returncode, machine.run(fingerprint)) == (1, before)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"storage.nfs.format": "/dev/vda"}, "/dev/vda holds data"),
        ({"storage.nfs.format": "/dev/vdz"}, "has no disk /dev/vdz"),
        ({"storage.nfs.path": "/var/log"}, "/var/log is in use"),
        ({"seats.disk": "1Gi"}, "the homes may fill 2.0Gi, but /dev/vdc has room for 1.0Gi"),
    ],
)
def test_refused_before_anything_is_formatted(machine, changes, words):
    machine.run("blkdiscard -fz -l 64M /dev/vdc")
    blank = {"storage.nfs.path": "/srv/other", "storage.nfs.format": "/dev/vdc"}
    done = set_up(machine, blank | changes)
    assert (done.returncode, words in done.stderr) == (1, True), done.stderr
    assert machine.run("wipefs /dev/vdc") == ""


def test_a_write_past_the_quota_fails_and_the_neighbours_succeeds(machine, share):
    assert not write(machine, "seat-01", 25)
    assert write(machine, "seat-02", 15)


def test_a_client_sees_a_homes_quota_as_its_size(machine, share):
    """`olympiad check`, `status` and the alerts rely on it."""
    home, datasets = machine.run(f"stat -fc %b*%S /mnt{SHARE}/{{homes/seat-01,datasets}}").split()
    sizes = [math.prod(map(int, size.split("*"))) for size in (home, datasets)]
    assert sizes[0] == 20 * 2**20 < sizes[1]


@pytest.mark.release
def test_a_changed_quota_applies_and_a_new_seat_gets_one(machine, share):
    succeeded(set_up(machine, {"seats.disk": "40Mi", "seats.count": 3}))
    machine.run(mount("homes/seat-03"))
    assert write(machine, "seat-01", 25)
    assert not write(machine, "seat-03", 45)
    succeeded(set_up(machine))
    assert not write(machine, "seat-01", 25)
    assert machine.run(f"ls {SHARE}/homes/seat-03") == "work"  # A seat that left keeps its home.


@pytest.mark.release
def test_a_second_run_changes_nothing(machine, share):
    """Files in the homes are left out: a write that failed may still be settling."""
    state = f"""
        find {SHARE} /etc/fstab /etc/exports.d /etc/nfs.conf.d -maxdepth 2 -printf '%p %i %C@\n'
        xfs_quota -x -c 'report -p -n' {SHARE}
        systemctl show -p InvocationID nfs-server nfs-mountd
    """
    before = machine.run(state)
    succeeded(set_up(machine))
    assert machine.run(state) == before


def test_root_is_squashed_and_the_steward_can_write_beside_what_root_put_there(machine, share):
    machine.run(f"echo data >{SHARE}/datasets/train; {AS_SEAT} touch /mnt{SHARE}/datasets/pushed")
    assert machine.run(f"{AS_SEAT} cat /mnt{SHARE}/datasets/train") == "data"
    assert "denied" in machine.attempt(f"touch /mnt{SHARE}/datasets/by-root").stderr
    assert "Permission denied" in machine.attempt(f"touch /mnt{SHARE}/homes/seat-02/x").stderr
    assert machine.run(f"mkdir /mnt{SHARE}/volumes/x; stat -c %u {SHARE}/volumes/x") == "65534"


def test_only_the_clusters_nodes_can_mount_it(machine, share):
    machine.run("umount -a -t nfs4")
    assert "mount.nfs" in machine.attempt(mount("models", server="127.0.0.1")).stderr
    machine.run(mount("models") + "umount -a -t nfs4")


@pytest.mark.release
def test_with_no_disk_named_none_is_formatted_and_all_returns_after_a_reboot(machine, share):
    machine.run("blkdiscard -fz -l 64M /dev/vdc")
    succeeded(set_up(machine, {"storage.nfs.path": "/srv/file", "storage.nfs.format": None}))
    machine.run("echo kept >/srv/file/homes/seat-02/answer")
    machine.reboot()
    end_grace(machine)
    machine.run(
        mount("homes/seat-01", share="/srv/file") + mount("homes/seat-02", share="/srv/file")
    )
    assert machine.run(f"{AS_SEAT} cat /mnt/srv/file/homes/seat-02/answer") == "kept"
    assert not write(machine, "seat-01", 25, share="/srv/file")
    assert write(machine, "seat-02", 15, share="/srv/file")
    assert machine.run(f"wipefs /dev/vdc; findmnt -no SOURCE {SHARE}") == "/dev/vdb"


@pytest.mark.release
def test_a_reinstalled_server_finds_the_homes_on_its_disk(machine, share):
    machine.run("umount -a -t nfs4")
    machine.run(f"echo kept >{SHARE}/homes/seat-02/answer; exportfs -f; umount {SHARE}")
    machine.run(f"sed -i '\\| {SHARE} |d' /etc/fstab")
    succeeded(set_up(machine))
    assert machine.run(f"cat {SHARE}/homes/seat-02/answer") == "kept"


@pytest.mark.release
def test_a_wipe_removes_our_folders_and_exports_and_nothing_beside_them(machine, share):
    machine.run(f"umount -a -t nfs4; echo work >{SHARE}/homes/seat-02/answer; touch {SHARE}/theirs")
    event = plan({"storage.nfs.path": SHARE}).event
    script = script_for(event, event.storage.nfs.host)
    succeeded(done := machine.ssh(as_root(Ssh(user="organiser"), DEADLINE), script.text))
    assert f"removed: {SHARE}/homes" in done.stdout
    assert machine.run(f"ls -A {SHARE}; exportfs; rm {SHARE}/theirs") == "theirs"
