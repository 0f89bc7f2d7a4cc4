"""A task is graded with its folders on NFS: by the real steward on one client, in runs on another.

There is no cluster here. This test plays the kubelet, with the mounts that each Job asks for.
"""

import shlex

import pytest

from olympiad.components.volumes import TASKS_NFS_OPTIONS
from olympiad.marshal.grading.model.requests import FollowTrials, StartTrials
from olympiad.marshal.grading.runs.grader import JOBS, PODS, TEMPLATES
from olympiad.marshal.hall.model.protocol import SCORER, run_template
from olympiad.runner import grading_programs
from tests.lab.storage.clients import HALL
from tests.lab.storage.emulator import ADDRESS
from tests.lab.storage.share import AS_SEAT
from tests.lab.storage.test_round import PLAN, hall  # noqa: F401
from tests.marshal.grading.conftest import ended
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine"), pytest.mark.release]

READ = "int(open('data/n').read())"
TASKS = {
    "file/task.yaml": "{run: a.py, output: o, baseline: 0, target: 99}",
    "file/starter/a.py": f"open('o', 'w').write(str({READ}))",
    "file/jury/data/n": "10",
    "file/jury/score.py": "def score(output, _): return int(output.read_text())",
    "talk/task.yaml": "{run: a.py, baseline: 0, target: 99}",
    "talk/starter/a.py": f"def f(): return {READ}",
    "talk/jury/live/data/n": "20",
    "talk/jury/final/data/n": "30",
    "talk/jury/judge.py": "def judge(solution, _): return solution.call('f')",
    **{f"{task}/{path}": "1" for task in ("file", "talk") for path in ("statement.md", "data/n")},
}


@pytest.fixture
def worker(hall, clients, tmp_path):
    """The seats' client has grading's folder, as a run's volume would mount it."""
    write(tmp_path / "programs", grading_programs() | {"environment": "{}"})
    clients.copy_in(tmp_path / "programs", ["."], "/opt/programs")
    for name in (SCORER, run_template("contestant", PLAN.seats[0].pool)):
        container = {"args": ["python3", "/opt/programs/any.py"], "volumeMounts": []}
        spec = {kind: [container] for kind in ("initContainers", "containers")}
        hall.server.put(TEMPLATES, {"metadata": {"name": name}, "template": {"spec": spec}})
    hall.machine.run(f"""
        {AS_SEAT} mkdir -p /share/marshal/grading; mkdir -p /seats/grading
        nsenter --net=/run/netns/seats unshare --uts sh -ec 'hostname seats
            mount -t nfs -o {",".join(TASKS_NFS_OPTIONS)} \
                {ADDRESS}:{HALL}/marshal/grading /seats/grading'
    """)
    yield hall
    hall.machine.run("umount /seats/grading; rm -rf /pods")


def container_script(pod, container):
    """It runs in a mount namespace of its own, with a folder for its /."""
    root = f"{pod}/{container['name']}"
    own = f"{pod}/judge" if container["name"] == "judge" else pod
    sources = {"/home": f"{own}/home", "/run/record": f"{own}/record", "/run/judge": f"{pod}/link"}
    lines = [f"install -d -o 1000 {root}/dev {root}/tmp {' '.join(sources.values())}"]
    on_the_share = [each for each in container["volumeMounts"] if "subPath" in each]
    sources |= {each["mountPath"]: f"/seats/grading/{each['subPath']}" for each in on_the_share}
    read_only = {each["mountPath"] for each in on_the_share if each["readOnly"]}
    for path, source in sorted(sources.items()):
        options = "bind,ro" if path in read_only else "bind"
        lines.append(f"mkdir -p {root}{path}; mount -o {options} {source} {root}{path}")
    variables = f"SEAT_MOUNTS={root} SEAT_HOME={root}/home SEAT_LOGIN=/opt/programs"
    variables += f" JUPYTER_RUNTIME_DIR={root}/tmp"
    lines.append(f"{AS_SEAT} env -C / {variables} {shlex.join(container['args'])} >&2")
    return f"unshare --mount sh -ec {shlex.quote('; '.join(lines))}"


def carry_out(worker, job):
    name, spec = job["metadata"]["name"], job["spec"]["template"]["spec"]
    status, pod = {}, f"/pods/{name}"
    for kind in ("containers",) if name.startswith("score") else ("initContainers", "containers"):
        containers = spec.get(kind, [])
        started = (f'{container_script(pod, each)} & all="$all $!"' for each in containers)
        worker.machine.run("\n".join(["all=", *started, "for each in $all; do wait $each; done"]))
        status[f"{kind[:-1]}Statuses"] = [
            ended(worker.machine.run(f"cat {pod}/{each['name']}/dev/termination-log"))[0]
            | {"name": each["name"]}
            for each in containers
        ]
    metadata = {"name": name, "ownerReferences": [{"uid": job["metadata"]["uid"]}]}
    worker.server.put(PODS, {"metadata": metadata, "spec": {"nodeName": "w"}, "status": status})


def checked(worker, task, done):
    """The starter's trial, once the Jobs that are not yet `done` have been carried out."""

    def finished():
        for job in worker.server.items(JOBS):
            if job["metadata"]["name"] not in done:
                done.add(job["metadata"]["name"])
                carry_out(worker, job)
        told = worker.ask(FollowTrials(trials=trials))
        return not told.left and told.trials

    trials = worker.ask(StartTrials(round="one", task=task))
    starter, *bad = eventually(finished, seconds=600, pause=1)
    assert "scored" not in {each.verdict for each in bad}
    return starter


def test_runs_judges_and_scorers_see_what_was_pushed_and_each_correction(worker, tmp_path):
    def push(files):
        worker.push(tmp_path / "event", {f"tasks/one/{path}": it for path, it in files.items()})

    push(TASKS)
    done = set()
    starter = checked(worker, "file", done)
    assert (starter.final, starter.read_hidden) == (10, True), starter
    starter = checked(worker, "talk", done)
    assert (starter.live, starter.final) == (20, 30), starter
    push({"file/jury/data/n": "11"})
    assert checked(worker, "file", done).final == 11
