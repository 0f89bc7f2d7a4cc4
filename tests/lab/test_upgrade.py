"""A hall that the last release deployed, brought up to this one."""

import json
import subprocess

import pytest

from olympiad.lab.commands import run
from tests.events import CHECKOUT
from tests.lab.hall.hall import OLYMPIAD, Hall, new_cluster

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots a cluster of its own"), pytest.mark.release]

RELEASE = "b49ceda"
PROGRAM = 'import runpy\n\nrunpy.run_module("olympiad.program")\n'
"""What its `olympiad init` put in an event folder."""


@pytest.fixture
def released(tmp_path):
    """Its source."""
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE} in the checkout's history")
    subprocess.run(["tar", "-xC", tmp_path], input=archive.stdout, check=True)
    return tmp_path


def identities(hall):
    kinds = ("pv", "persistentvolumeclaims", "nodes")
    return {name: it["metadata"]["uid"] for kind in kinds for name, it in hall.get(kind).items()}


def test_it_keeps_its_volumes_homes_passwords_and_round(released, supplies, beside_the_cache):
    with new_cluster(beside_the_cache / "upgrade", supplies, 2) as event:
        hall, env = Hall(event), event.pulumi.environment | {"PYTHONPATH": str(released)}
        settings = event.pulumi.run("config", "get", "versions")
        event.pulumi.run("config", "rm", "versions")  # That release had no image of the marshal's.
        (event.folder / "__main__.py").write_text(PROGRAM)
        for command in (("up", "--yes"), ("round", "start", "final", "--for", "5h")):
            run(*OLYMPIAD, *command, env=env, cwd=event.folder)
        assert "tornado" not in hall.get("configmaps", "olympiad-system")
        hall.read_outputs()
        with hall.kernel("seat-01") as kernel:
            kernel.run("open('work.txt', 'w').write('kept')")
        before, passwords = identities(hall), hall.passwords

        event.set(versions=json.loads(settings))
        assert "final is running" in hall.olympiad("up", "--yes", status=1)
        hall.deploy("--override", "an upgrade")
        assert before.items() <= identities(hall).items()
        assert hall.passwords == passwords
        with hall.contestant("seat-01") as visit:
            assert visit.request("GET", "/files/work.txt").text == "kept"
        assert "final: 4:" in hall.olympiad("round", "status")
        assert hall.olympiad("preview") == "Nothing changes.\n"
