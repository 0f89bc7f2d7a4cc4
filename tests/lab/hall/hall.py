"""What the tests do to a running hall."""

import json
import subprocess
from contextlib import closing, contextmanager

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
        outputs = self.event.outputs()
        self.urls, self.passwords = outputs["seats"], outputs["passwords"]
        return said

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
        return self.lab.share / "homes" / seat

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
        for app in ("gate", "steward"):
            self.lab.kubectl("rollout", "status", "-n", "olympiad-system", f"deployment/{app}")

    def inside(self, *command):
        """A command for the lab's control machine, which ends when the lab does."""
        machine = (self.lab.folder / "run/machine.pid").read_text()
        processes = f"--pid=/proc/{machine}/ns/pid_for_children"
        return ["nsenter", f"--target={machine}", "--net", "--mount", processes, *map(str, command)]

    def run_inside(self, *command):
        return subprocess.run(
            self.inside(*command), check=True, capture_output=True, text=True
        ).stdout
