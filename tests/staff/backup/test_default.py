"""Which scripts `up` and a restore run for the default copy. tests/lab/hosts runs them."""

import asyncio

import pytest

from olympiad.components.backup import default
from olympiad.config.plan.credentials import Keyring
from olympiad.errors import OlympiadError
from olympiad.staff.backup import restore
from tests.events import SECRET, plan

SERVERS = FIRST, SECOND, THIRD = "192.0.2.10", "192.0.2.11", "192.0.2.12"
NFS = "192.0.2.20"


class Hosts:
    def __init__(self):
        self.copies, self.down, self.of_this_share, self.ran = {}, set(), set(), []

    async def run(self, logins, script, deadline=None):
        name, host, values = script.source.name, script.host, script.values
        if host in self.down:
            raise OlympiadError(f"{host} does not answer")
        if name == "run_copier.sh" and host in self.of_this_share:
            raise OlympiadError("the share is the one that was copied")
        self.ran.append((name, host, values.get("action", values.get("stop"))))
        return f"copied {self.copies[host]}\n" if host in self.copies else ""

    def up(self, changes=None):
        return asyncio.run(default.set_up(planned(changes).event, Keyring(SECRET)))

    def those(self, script):
        return {host: how for name, host, how in self.ran if name == script}


def planned(changes=None):
    return plan({"cluster.rke2.servers": list(SERVERS)} | (changes or {}))


@pytest.fixture
def hosts(monkeypatch):
    hosts = Hosts()
    for module in (default, restore):
        monkeypatch.setattr(module, "run_script", hosts.run)
    return hosts


def test_one_server_copies_and_a_dead_one_that_has_no_part_is_not_mentioned(hosts):
    hosts.down = {THIRD}
    assert hosts.up() == []
    assert hosts.those("holder.sh") == {FIRST: "", SECOND: "y"}
    assert hosts.those("copier.sh") == {FIRST: "pull-what-fits"}
    assert [*hosts.those("source.sh")] == [NFS]


@pytest.mark.parametrize("down", [FIRST, NFS])
def test_a_host_that_is_down_is_a_warning(hosts, down):
    hosts.down = {down}
    (warning,) = hosts.up()
    assert f"on {FIRST} is not set up, so losing the share may lose all work: {down}" in warning


@pytest.mark.parametrize("setting", [False, {"host": "192.0.2.21", "path": "/srv/copy"}])
def test_another_setting_stops_it(hosts, setting):
    hosts.copies = {FIRST: 1}
    assert hosts.up({"backup": setting}) == []
    assert sorted(hosts.ran) == [("holder.sh", host, "y") for host in SERVERS]


def test_when_the_share_moves_to_its_host_that_copy_is_still_the_one_to_restore(hosts):
    hosts.copies, moved = {FIRST: 100}, {"storage.nfs.host": FIRST}
    hosts.up(moved)
    assert hosts.those("copier.sh") == {FIRST: "", SECOND: "pull-what-fits"}
    hosts.copies |= {SECOND: 200, THIRD: 50}
    hosts.of_this_share = {SECOND}
    copy = asyncio.run(restore.prepare(planned(moved)))
    assert (copy.backup.host, copy.made) == (FIRST, 100)


def test_an_older_copy_is_not_restored_because_the_newest_is_out_of_reach(hosts):
    hosts.copies, hosts.down = {FIRST: 100, SECOND: 1}, {FIRST}
    with pytest.raises(OlympiadError, match=f"{FIRST} does not answer"):
        asyncio.run(restore.prepare(planned()))


def test_with_no_copy_anywhere_a_restore_says_so(hosts):
    with pytest.raises(OlympiadError, match="no server holds a second copy"):
        asyncio.run(restore.prepare(planned()))
