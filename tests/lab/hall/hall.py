"""What the tests do to a running hall."""

import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from olympiad.config.stackfile import read_plan
from olympiad.lab.faults import inside
from olympiad.lab.machine.cgroups import name_for
from olympiad.marshal import journal
from tests.waiting import eventually

SEATS = 4  # On three workers, so that two share one.
ALLOWED_PORT = 8080


class Hall:
    def __init__(self, event):
        self.event, self.lab = event, event.lab

    def up(self):
        """What the barrier said."""
        said = []
        self.event.pulumi.up(said.append)
        self._read_outputs()
        return said

    def deploy(self, *options):
        self.olympiad("up", "--yes", *options)
        self._read_outputs()

    def _read_outputs(self):
        outputs = self.event.outputs()
        self.urls, self.passwords = outputs["seats"], outputs["passwords"]

    @contextmanager
    def changed(self, **sections):
        """The stack file is changed for a while; afterwards the hall is deployed as it was."""
        before = self.event.stack_file.read_bytes()
        self.event.set(**sections)
        try:
            yield
        finally:
            self.event.stack_file.write_bytes(before)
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

    def olympiad(self, *arguments, status=0):
        command = [sys.executable, "-m", "olympiad", *map(str, arguments)]
        env = self.event.pulumi.environment
        done = subprocess.run(
            command, cwd=self.event.folder, env=env, capture_output=True, text=True
        )
        print("$ olympiad", *arguments, f"\n{done.stderr}{done.stdout}")
        assert "Traceback" not in done.stderr
        assert status in (done.returncode, None), done.stderr
        return done.stdout + done.stderr * bool(status)

    def json(self, *arguments, **options):
        return json.loads(self.olympiad(*arguments, "--json", **options))

    def journal(self, kind, seat=None):
        entries = journal.read((self.lab.share / "marshal/journal.jsonl").read_bytes())
        return [
            each for each in entries if each["kind"] == kind and seat in (None, each.get("seat"))
        ]

    def system(self, app):
        return [name for name in self.get("pods", "olympiad-system") if name.startswith(app)]

    def kill(self, run):
        """With Pulumi and its plugins, which have process groups of their own."""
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
        listing = json.loads(self.lab.kubectl("get", kind, "-n", namespace, "-o", "json"))
        return {item["metadata"]["name"]: item for item in listing["items"]}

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
        def uids():
            pods = self.get("pods")
            return {pods[name]["metadata"]["uid"] for name in pods if name[:-2] in seats}

        old, pods = uids(), ("-n", "olympiad", *(f"pod/{seat}-0" for seat in seats))
        self.lab.kubectl("delete", "--wait=false", *pods)  # Its own wait can miss a replacement.
        eventually(lambda: len(uids() - old) == len(seats))
        self.lab.kubectl("wait", "--for=condition=Ready", "--timeout=3m", *pods)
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
