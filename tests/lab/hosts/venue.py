"""A lab with bare hosts beside it, and a stack that names them."""

import os
import subprocess
import sys
from contextlib import contextmanager
from enum import Enum

import pytest
from ruamel.yaml import YAML

from olympiad.errors import OlympiadError
from olympiad.lab.cluster import Lab
from olympiad.lab.commands import run
from olympiad.lab.engine import Engine
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import VENUE_HOST
from olympiad.lab.supplies.images import MARSHAL_IMAGE, SEAT_IMAGE
from tests import origin
from tests.lab.debian import new_key
from tests.lab.hall.hall import Hall
from tests.lab.hosts.machines import HOSTS_FILE, Machine
from tests.lab.plugins import command_provider
from tests.waiting import eventually

SERVERS = ["control", "10.40.0.102", "10.40.0.103"]
AGENTS = ["worker-1", "worker-2"]
HARDWARE = Hardware.for_seats(3)
Stage = Enum("Stage", ["BARE", "DEPLOYED", "SPENT"])


class EventInside(LabEvent):
    """Its Pulumi runs inside the lab, where the test hosts are and nothing else is."""

    @property
    def pulumi(self):
        return Engine(
            self.lab, self.folder, tuple(Hall(self).inside("env", "-C", self.folder, "pulumi"))
        )


class Venue(Hall):
    stage, deadline = Stage.BARE, 180

    @contextmanager
    def becoming(self, stage):
        """If that fails, these hosts are of no use to another test."""
        self.stage = Stage.SPENT
        yield
        self.stage = stage

    def workers(self, *hosts):
        self.event.set(pools={"simulated": HARDWARE.pool | {"hosts": list(hosts)}})

    def rke2(self, **settings):
        config = YAML(typ="safe").load(self.event.stack_file)["config"]
        self.event.set(cluster={"rke2": config["olympiad:cluster"].get("rke2", {}) | settings})

    def have_every_script_run(self):
        """At the next `up`. Any change to a command does that."""
        self.deadline += 1
        self.rke2(timeout=f"{self.deadline}s")

    def command(self, *arguments):
        return self.inside(*super().command(*arguments, "-C", self.event.folder))

    def run_pulumi(self, *arguments, **settings):
        pulumi = self.event.pulumi
        run(*pulumi.command, *arguments, env=pulumi.environment | settings)

    def doctor(self, *options):
        checks = self.json("doctor", *options, status=None)["checks"]
        return {(check["host"], check["check"]): check["problem"] for check in checks}

    def failure_of_up(self):
        with pytest.raises(OlympiadError) as failure:
            self.up()
        assert "Traceback" not in str(failure.value)
        return str(failure.value)

    def kill_up_when(self, moment):
        with self.doomed(*self.command("up", "--yes")) as run:
            eventually(lambda: run.poll() is not None or moment(), seconds=300, pause=0.1)

    def has_a_chart(self):
        return "values" in self.get("configmaps", "gpu-operator")

    def seats_answer(self):
        for seat in self.urls:
            with self.kernel(seat) as kernel:
                assert kernel.run("print(6 * 7)") == "42"

    def starts(self):
        return {name: len(machine.events("start")) for name, machine in self.machines.items()}


@contextmanager
def bare_hosts(folder, supplies, debian_root, names):
    lab = Lab(folder)
    venue = Venue(EventInside(lab))
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("SSH_AUTH_SOCK", raising=False)
            lab.start(supplies, owner=os.getpid())
            lab.kubectl("delete", "node", "worker-3")
            _describe(venue)
            public_key = new_key(venue.event.folder / "key")
            _show_the_share(lab, AGENTS[0])
            venue.machines = {name: Machine(venue, name, debian_root, public_key) for name in names}
            for machine in venue.machines.values():
                machine.await_boot()
            yield venue
    finally:
        lab.remove()


def _show_the_share(lab, worker):
    """That host has the share where the stack file says, as the default copy's source must."""
    inside = (folder := lab.folder / "hosts" / worker) / "upper" / lab.share.relative_to("/")
    inside.parent.mkdir(parents=True)
    inside.symlink_to("/srv/share")
    (folder / "share").symlink_to(lab.share)


def _describe(venue):
    lab, event = venue.lab, venue.event
    # The file server looks up its own name, and would wait for a DNS server that is not there.
    (lab.folder / "names").write_text(f"{HOSTS_FILE}{VENUE_HOST} origin\n")
    venue.run_inside("mount", "--bind", lab.folder / "names", "/etc/hosts")
    venue.origin = origin.publish(lab.folder / "origin")
    origin.list_images(venue.origin, origin.RKE2_RUNTIME, SEAT_IMAGE, MARSHAL_IMAGE)
    serve = venue.inside(sys.executable, "-m", "http.server", "-d", venue.origin, "-b", VENUE_HOST)
    venue.file_server = subprocess.Popen(
        serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )

    eventually(lambda: f"{VENUE_HOST}:8000" in venue.run_inside("ss", "-ltn"))

    event.prepare(HARDWARE, seats=3)
    event.pulumi.install_plugin("command", command_provider(lab.folder / "command"))
    event.pulumi.run("config", "rm", "--path", "cluster.kubeconfig")
    url = f"http://{VENUE_HOST}:8000"
    event.set(seats={"readyTimeout": "5m"}, sources=origin.sources(url) | {"mirrors": {"*": url}})
    event.set(monitoring={"enabled": False})
    venue.rke2(
        servers=SERVERS, ssh={"user": "organiser", "key": "key"}, timeout=f"{venue.deadline}s"
    )
    venue.workers(*AGENTS)
