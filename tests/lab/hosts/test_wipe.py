"""`olympiad wipe` on real hosts, with a second copy. RKE2's uninstaller is a stand-in."""

import pytest

from tests.lab.hosts.backup_hosts import SOURCE
from tests.lab.hosts.venue import AGENTS, SERVERS
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("uses up nine hosts"), pytest.mark.release]


def test_no_key_or_copy_is_left_and_a_host_that_was_off_is_wiped_later(deployed, copier):
    eventually((copier.disk / "srv/copy/olympiad-copy/latest/journal.jsonl").exists)
    (off := deployed.machines[SERVERS[-1]]).plug("down")
    said = deployed.olympiad("wipe", "--yes", status=1)
    assert "1 host not wiped" in said
    assert f"Removed from {SOURCE}:\n  the backup host's key" in said
    assert "/srv/copy/olympiad-copy" in said
    off.plug("up")
    assert said.count("RKE2, with") == len(SERVERS + AGENTS) - 1
    assert deployed.olympiad("wipe", "--yes", "--force").count("RKE2, with") == 1

    places = "/etc/rancher /var/lib/rancher /var/lib/olympiad* /etc/olympiad /srv/copy/*"
    for machine in (copier, *(deployed.machines[name] for name in SERVERS + AGENTS)):
        assert not machine.run(f"ls -d {places} 2>/dev/null || true")
        assert "OLYMPIAD" not in machine.run("iptables-save; ip6tables-save")
        assert not machine.run("find /etc/systemd /usr/local -name 'olympiad-firewall*'")
    left = {path.name for path in (deployed.lab.share / "doomed").rglob("*") if path.is_file()}
    assert left <= {"receipt"}  # The backup host says when it last tried, until it is wiped too.
