"""The second copy's wiring. tests/backup and tests/lab/hosts prove that it copies."""

from olympiad.components.backup.scripts import derive_key
from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.program.recording import Secret
from olympiad.deploy.program.render import render
from tests.events import SECRET, objects, plan, run_program

SMALL = {"seats.count": 1, "pools.a100.hosts": "192.0.2.101"}
BACKUP = SMALL | {"backup": {"host": "192.0.2.21", "path": "/srv/copy"}}


def test_only_the_backup_host_gets_the_key_and_prometheus_finds_the_stewards_port():
    venue, key = run_program(BACKUP, preview=True), derive_key(Keyring(SECRET))
    holders = [
        each.inputs
        for each in venue.resources
        if isinstance(text := each.inputs.get("stdin"), Secret) and key.private in text.value
    ]
    assert [each["connection"].value["host"] for each in holders] == ["192.0.2.21"]
    assert key.private.splitlines()[1] not in repr([each.inputs for each in venue.resources])
    (endpoint,) = objects(venue, "PodMonitor")["steward"]["spec"]["podMetricsEndpoints"]
    (container,) = objects(venue, "Deployment")["steward"]["spec"]["template"]["spec"]["containers"]
    assert endpoint["port"] in [port["name"] for port in container["ports"]]


def test_it_can_be_added_in_mid_round():
    assert fingerprints(plan(BACKUP), Keyring(SECRET)) == fingerprints(plan(SMALL), Keyring(SECRET))


def test_a_rendering_shows_both_scripts_and_no_key(tmp_path):
    render(plan(BACKUP), tmp_path)
    assert "(redacted)" in (tmp_path / "hosts/192.0.2.20/source.sh").read_text()
    assert "PRIVATE KEY" not in (tmp_path / "hosts/192.0.2.21/copier.sh").read_text()
