"""Halls that earlier releases deployed, brought up to this one."""

import json
import re
import shutil
import subprocess
from functools import partial

import pytest

from olympiad.components.marshal.code import config_map_name
from olympiad.lab.commands import run
from tests.events import CHECKOUT
from tests.lab.hall.hall import OLYMPIAD, Hall, new_cluster
from tests.pdf import pages
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots a cluster of its own"), pytest.mark.release]

FIRST_RELEASE, SECOND_RELEASE = "b49ceda", "2e9cd85"
PROGRAM = 'import runpy\n\nrunpy.run_module("olympiad.program")\n'
"""What the first release's `olympiad init` put in an event folder."""


def released(commit, event, folder):
    """What runs that commit's `olympiad` in the event's folder."""
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {commit} in the checkout's history")
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    env = event.pulumi.environment | {"PYTHONPATH": str(folder)}
    return partial(run, *OLYMPIAD, env=env, cwd=event.folder)


def identities(hall):
    kinds = ("pv", "persistentvolumeclaims", "nodes")
    return {name: it["metadata"]["uid"] for kind in kinds for name, it in hall.get(kind).items()}


def code_in(hall):
    names = hall.get("configmaps", "olympiad-system")
    return [name for name in names if name.startswith(("marshal", "tornado"))]


def test_it_keeps_its_volumes_homes_passwords_and_round(supplies, beside_the_cache, tmp_path):
    with new_cluster(beside_the_cache / "upgrade", supplies, 2) as event:
        hall, old = Hall(event), released(FIRST_RELEASE, event, tmp_path)
        settings = event.pulumi.run("config", "get", "versions")
        event.pulumi.run("config", "rm", "versions")  # That release had no image of the marshal's.
        (event.folder / "__main__.py").write_text(PROGRAM)
        old("up", "--yes")
        old("round", "start", "final", "--for", "5h")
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


def test_between_two_days_it_keeps_the_first_days_scores_and_the_second_days_slips(
    supplies, beside_the_cache, tmp_path
):
    with new_cluster(beside_the_cache / "upgrade", supplies, 2) as event:
        hall, old = Hall(event), released(SECOND_RELEASE, event, tmp_path)
        event.set(rounds=[{"name": f"day-{n}", "duration": "1h", "reset": True} for n in (1, 2)])
        for command in ("task new day-1/spirals", "up --yes", "round start"):
            old(*command.split())
        hall.read_outputs()
        eventually((hall.home("seat-01") / "spirals/solution.ipynb").exists)
        with hall.kernel("seat-01") as kernel:
            assert "Received" in kernel.run("!submit spirals")
        for command in ("round end --yes", "grade", "slips --round day-2"):
            old(*command.split())
        was = json.loads(old("results", "table", "--json"))["ranking"]
        assert [row["rank"] for row in was] == [1, 1]  # It graded the absentee's starter.
        before, passwords = identities(hall), hall.passwords

        hall.deploy()
        assert before.items() <= identities(hall).items()
        assert hall.passwords == passwords
        assert code_in(hall) == [config_map_name()]
        hall.olympiad("grade")
        table = [(it["rank"], it["spirals raw"]) for it in hall.json("results", "table")["ranking"]]
        assert table == [(1, was[0]["spirals raw"]), (None, None)]
        assert not (event.folder / "table/entrants").exists()

        hall.olympiad("round", "start")
        slips = "".join(pages(event.folder / "slips-day-2.pdf"))
        hall.passwords = dict(re.findall(r"(seat-\d+).*?Password\s+(\S+)", slips, re.S))
        with hall.contestant("seat-02"):
            pass


RESUMING = """
from olympiad.marshal import kube
kube._WATCH_SECONDS, asked, call = 1, [], kube.call
kube.call = lambda method, path: asked.append("labelSelector" in path) or call(method, path)
watch = kube._Watch("/api/v1/namespaces/olympiad/pods", "labelSelector=", lambda _: None)
for version in (None, "as it is", "999999999"):
    watch._version = watch._version if version == "as it is" else version
    watch.run()
    print("listed" if asked[-1] else "resumed" if watch._version else "gone")
"""


def test_an_upgrade_that_is_killed_leaves_no_orphan_and_the_new_gates_resume_their_watches(
    supplies, beside_the_cache, tmp_path_factory
):
    with new_cluster(beside_the_cache / "upgrade", supplies, 1) as event:
        hall, ours = Hall(event), config_map_name()
        released(SECOND_RELEASE, event, tmp_path_factory.mktemp("old"))("up", "--yes")
        hall.read_outputs()
        before, passwords = identities(hall), hall.passwords

        other = tmp_path_factory.mktemp("other")
        shutil.copytree(CHECKOUT / "olympiad", other / "olympiad")
        (other / "olympiad/marshal/more.py").touch()
        with hall.doomed("env", f"PYTHONPATH={other}", *hall.command("up", "--yes")):
            eventually(lambda: len(code_in(hall)) == 3, seconds=120)
        hall.deploy()
        assert code_in(hall) == [ours]
        assert before.items() <= identities(hall).items()
        assert hall.passwords == passwords
        assert hall.olympiad("preview") == "Nothing changes.\n"
        with hall.kernel("seat-01") as kernel:
            assert "True" in kernel.run("import os; print('OMP_NUM_THREADS' in os.environ)")

        pods = hall.get("pods", "olympiad-system")
        gate = next(
            n for n in hall.system("gate") if "deletionTimestamp" not in pods[n]["metadata"]
        )
        in_it = ("exec", "-n", "olympiad-system", gate, "--")
        said = hall.lab.kubectl(*in_it, "python", "-c", RESUMING).split()
        assert said == ["listed", "resumed", "listed"]
