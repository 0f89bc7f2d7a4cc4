"""With nothing configured, the first server keeps a copy on a disk that is too small for all."""

import shutil

import pytest

from olympiad.marshal.history.model.snapshot import NOT_COPIED
from tests.lab.hosts.venue import SERVERS, Stage
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("restarts every seat twice"), pytest.mark.release]

FOLDER, DISK = "/var/lib/olympiad-copy", 16 * 2**20


def deploy_on(venue, folder, *options):
    (share := venue.lab.share / folder).mkdir(exist_ok=True)
    venue.event.set(storage={"hostPath": {"path": str(share), "shared": True}})
    done = venue.run_olympiad("up", "--yes", *options, status=0)
    return share, done.stdout + done.stderr


def test_work_comes_back_from_a_copy_that_nobody_asked_for(deployed):
    venue, server = deployed, deployed.machines[SERVERS[0]]
    venue.stage = Stage.SPENT

    def is_copying():
        return server.run("systemctl is-enabled olympiad-copy || true") == "enabled"

    eventually(lambda: venue.json("status")["backup"]["age"], seconds=120)
    server.run(f"""
        systemctl -q disable --now olympiad-copy; mv /usr/bin/rsync /root
        rm -r {FOLDER}/*; mount -t tmpfs -o size={DISK} tmpfs {FOLDER}
    """)
    venue.event.set(history={"every": "2s"})
    share, said = deploy_on(venue, "doomed")
    assert f"The second copy on {SERVERS[0]} is not set up" in " ".join(said.split())
    assert not is_copying()
    server.run("mv /root/rsync /usr/bin")
    assert "The second copy" not in deploy_on(venue, "doomed")[1]

    (share / "marshal/tasks/final").mkdir()
    (share / "marshal/tasks/final/data").write_bytes(bytes(DISK // 4))
    venue.olympiad("round", "start", "final", "--for", "5h")
    with venue.kernel("seat-01") as kernel:
        kernel.run(f"open('model.pt', 'wb').write(bytes({DISK // 4}))")
        kernel.run("import pathlib; pathlib.Path('solution.py').write_text('print(42)')")
    found = f"grep -rlx 'print(42)' {FOLDER}/latest/history/seat-01/contents || true"
    eventually(lambda: server.run(found), seconds=120)
    assert int(server.run(f"du -sB1 {FOLDER}").split()[0]) <= DISK // 4

    share.rename(gone := share.with_name("gone"))
    shutil.rmtree(gone, ignore_errors=True)  # The steward may be writing in it.
    deploy_on(venue, "new", "--no-wait", "--override", "share lost")
    said = venue.olympiad("backup", "restore", "--yes", "--reason", "drill", status=1)
    assert f"NOT BACK: model.pt ({NOT_COPIED})" in said
    assert "NOT BACK: the tasks" in said
    with venue.contestant("seat-01") as visit:
        assert visit.request("GET", "/files/solution.py").text == "print(42)"

    assert is_copying()
    venue.event.pulumi.run("config", "set", "--path", "backup", "false")
    venue.olympiad("up", "--yes")
    assert not is_copying()
    server.run(
        f"cp -a {FOLDER} /root/copy; umount {FOLDER}; rmdir {FOLDER}; mv /root/copy {FOLDER}"
    )
    assert FOLDER in venue.olympiad("wipe", "--yes", "--force")
    assert not server.run(f"ls -d {FOLDER} 2>/dev/null || true")
