"""What the tests do to a running hall."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
from lightkube.config import client_adapter

from olympiad.cluster.kube import Access
from olympiad.config.stack.stackfile import read_plan
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.faults import inside
from olympiad.lab.hardware import Hardware
from olympiad.lab.machine.cgroups import name_for
from olympiad.marshal.hall.model.kube_objects import is_ready
from olympiad.marshal.journal.model import journal
from tests.waiting import eventually

SEATS = 4  # On three workers, so that two share one.
ALLOWED_PORT = 8080
OLYMPIAD = (sys.executable, "-m", "olympiad")
CLUSTER_WIDE = ("namespaces", "nodes", "persistentvolumes")
GROUPS = {
    **dict.fromkeys(("daemonsets", "deployments", "statefulsets"), "/apis/apps/v1"),
    **dict.fromkeys(("ingresses", "networkpolicies"), "/apis/networking.k8s.io/v1"),
    "leases": "/apis/coordination.k8s.io/v1",
}


@contextmanager
def new_cluster(folder, supplies, seats, extra=False):
    """An event for that many seats, not yet deployed, on a lab of its own.

    With `extra`, each card has an extra slice, and the stack file names it.
    """
    lab, hardware = Lab(folder), Hardware.for_seats(seats, extra)
    try:
        lab.start(supplies, owner=os.getpid(), cards=hardware.cards)
        (event := LabEvent(lab)).prepare(hardware, seats)
        yield event
    finally:
        lab.remove()


class Hall:
    def __init__(self, event):
        self.event, self.lab = event, event.lab

    def up(self):
        """What the barrier said."""
        said = []
        self.event.pulumi.up(said.append)
        self.read_outputs()
        return said

    def deploy(self, *options):
        self.olympiad("up", "--yes", *options)
        self.read_outputs()

    def read_outputs(self):
        outputs = self.event.outputs()
        self.urls, self.passwords = outputs["seats"], outputs["passwords"]

    @contextmanager
    def tried(self, **sections):
        """Changes to the stack file are taken back afterwards. Nothing is deployed."""
        before = self.event.stack_file.read_bytes()
        self.event.set(**sections)
        try:
            yield
        finally:
            self.event.stack_file.write_bytes(before)

    @contextmanager
    def changed(self, **sections):
        """The stack file is changed for a while; afterwards the hall is deployed as it was."""
        try:
            with self.tried(**sections):
                yield
        finally:
            self.up()

    def stranger(self, seat):
        return closing(self.event.visit(self.urls[seat]))

    @contextmanager
    def contestant(self, seat):
        with self.stranger(seat) as visit:
            assert visit.log_in(self.passwords[seat])
            eventually(lambda: visit.request("GET", "/api").is_success)  # Traefik lags a moment.
            yield visit

    @contextmanager
    def kernel(self, seat):
        with self.contestant(seat) as visit, visit.kernel() as kernel:
            yield kernel

    def home(self, seat):
        return self.lab.share / "homes" / read_plan(self.event.stack_file).seat(seat).home

    def command(self, *arguments):
        return [*OLYMPIAD, *map(str, arguments)]

    def run_olympiad(self, *arguments, status=0):
        """The process, once it has ended with that status. None allows any."""
        command, env = self.command(*arguments), self.event.pulumi.environment
        done = subprocess.run(
            command, cwd=self.event.folder, env=env, capture_output=True, text=True
        )
        print("$ olympiad", *arguments, f"\n{done.stderr}{done.stdout}")
        assert "Traceback" not in done.stderr
        assert status in (done.returncode, None), done.stderr
        return done

    def olympiad(self, *arguments, status=0):
        """What the command prints, and its error if one is expected."""
        done = self.run_olympiad(*arguments, status=status)
        return done.stdout + done.stderr * bool(status)

    def json(self, *arguments, **options):
        return json.loads(self.olympiad(*arguments, "--json", **options))

    def journal(self, kind, seat=None, since=0):
        entries = journal.read((self.lab.share / "marshal/journal.jsonl").read_bytes())
        return [
            each
            for each in entries
            if each["kind"] == kind and seat in (None, each.get("seat")) and each["at"] >= since
        ]

    def system(self, app):
        return [name for name in self.get("pods", "olympiad-system") if name.startswith(app)]

    @contextmanager
    def doomed(self, *command):
        """A run that is killed at the end, with Pulumi and its plugins."""
        env = self.event.pulumi.environment
        with subprocess.Popen(
            command, cwd=self.event.folder, env=env, start_new_session=True
        ) as run:
            try:
                yield run
                assert run.poll() is None, "it ended too soon"
            finally:
                self.kill(run)

    @contextmanager
    def serving(self, log, *command, env=None):
        """A program that runs on the control machine meanwhile."""
        tied = self.inside("setpriv", "--pdeathsig", "KILL", *command)
        with (
            log.open("w") as file,
            subprocess.Popen(tied, stdout=file, stderr=file, env=env) as program,
        ):
            try:
                yield
            finally:
                self.kill(program)

    def kill(self, run):
        """With Pulumi and its plugins, which have process groups of their own."""
        if run.poll() is None:
            for process in [whole := psutil.Process(run.pid), *whole.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        run.wait()

    def limits_met(self, uid):
        """How often that pod has been refused a process or memory."""
        groups = Path("/sys/fs/cgroup").glob(f"**/{name_for(self.lab.folder)}/*/*/pod{uid}")
        names = ("pids.events", "memory.events", "memory.failcnt")
        files = [file for group in groups for name in names for file in group.glob(f"**/{name}")]
        return sum(int(n) for file in files for n in re.findall(r"\d+", file.read_text()))

    def get(self, kind, namespace="olympiad"):
        """By name. Tests ask in loops, where starting kubectl each time would fill a core."""
        kind = {"pv": "persistentvolumes"}.get(kind, kind)
        inside = "" if kind in CLUSTER_WIDE else f"/namespaces/{namespace}"
        config = Access.from_file(self.lab.kubeconfig).config
        with client_adapter.Client(config, client_adapter.ConnectionParams()) as http:
            answer = http.get(f"{GROUPS.get(kind, '/api/v1')}{inside}/{kind}", timeout=120)
        return {
            item["metadata"]["name"]: item for item in answer.raise_for_status().json()["items"]
        }

    def pod(self, seat):
        return self.get("pods").get(f"{seat}-0")

    def processes(self):
        """Changes for a seat when it restarts in any way."""
        return {
            name: (pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["containerID"])
            for name, pod in self.get("pods").items()
            if pod["status"]["phase"] == "Running"
        }

    def delete_pod(self, *seats):
        """It returns when their successors answer."""
        old = {pod["metadata"]["uid"] for pod in self.get("pods").values()}
        names = [f"{seat}-0" for seat in seats]

        def are_back():
            new = {n: p for n, p in self.get("pods").items() if p["metadata"]["uid"] not in old}
            return all(name in new and is_ready(new[name]) for name in names)

        at_once = ("--wait=false", "--ignore-not-found")
        self.lab.kubectl("delete", "pod", "-n", "olympiad", *at_once, *names)
        eventually(are_back, seconds=180)
        for seat in seats:
            with self.contestant(seat):
                pass

    def await_marshal(self):
        for program in ("daemonset/gate", "deployment/steward"):
            self.lab.kubectl("rollout", "status", "-n", "olympiad-system", program)

    def inside(self, *command):
        return inside(self.lab, *command)

    def run_inside(self, *command):
        return subprocess.run(
            self.inside(*command), check=True, capture_output=True, text=True
        ).stdout
