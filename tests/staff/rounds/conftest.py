"""An event folder whose cluster is the fake API, and whose marshal answers in this process."""

import json
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from olympiad.cluster import orders
from olympiad.components.marshal.hall_spec import hall_spec_of
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.last_deployment import LastDeployment
from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.engine.workspace import Workspace
from olympiad.marshal.clock.model.checklist import Readiness, ReadReadiness
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.clock.model.requests import ReadOwedTime
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.floor import GetAttendance
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, OWN_PODS
from olympiad.marshal.hall.model.state import RECORD
from olympiad.marshal.history import freeze, reset
from olympiad.marshal.history.routes import steward_routes
from tests.events import SECRET, own_cluster, venue
from tests.marshal.conftest import fake_api  # noqa: F401
from tests.marshal.fake_api import FakeApi
from tests.marshal.served import own_pod

LONG_AGO = time.time() - 86400
PRACTICE, DAY = {"name": "practice", "duration": "1h"}, {"name": "day", "duration": "5h"}


@dataclass
class Contest:
    folder: Path
    api: FakeApi
    settings: dict
    command: object
    serve: object
    """Takes routes, such as `ListVersions.handled_by(fake)`, in place of the real ones."""
    share: list = field(default_factory=list)
    """What was done to the homes, in order."""

    def __call__(self, *arguments):
        return self.command(*arguments, "-C", self.folder)

    @property
    def stack_file(self):
        return self.folder / "Pulumi.test.yaml"

    @property
    def state(self):
        return record.fetch()[0]

    def edit(self, **changes):
        self.settings |= changes
        self.stack_file.write_text(json.dumps({"config": venue(self.settings)}))

    def seat_people(self, *names):
        rows = "".join(f"{name},{seat}\n" for seat, name in enumerate(names, 1))
        (self.folder / "roster.csv").write_text("name,seat\n" + rows)

    def deploy(self, **changes):
        self.edit(**changes)
        spec = hall_spec_of(read_plan(self.stack_file), Keyring(SECRET))
        self.api.deploy(spec, None if self.api.get(CONFIG_MAPS, RECORD) else ())
        LastDeployment(self.stack_file).save(self.stack_file.read_bytes(), spec.fingerprints)

    def ran(self, name, ended):
        """That round, of an hour, ended so many seconds ago. Its pods are still there."""
        began = start_order(Round(name, 3600), time.time() - ended - 3600, lead=0)
        record.give(lambda *_: began | {"id": uuid.uuid4().hex, "by": "staff"})

    def replace_pods(self, *seats, **how):
        for seat in seats or self.state.spec.places:
            self.api.seat(seat, **{"born": time.time() - 5} | how)

    def kinds(self):
        return [order["kind"] for order in self.api.orders]


@pytest.fixture
def contest(fake_api, marshal_api, olympiad, tmp_path, monkeypatch):
    """Anna and Boris, with their seats up, before a practice and a day."""
    settings = own_cluster(tmp_path) | {"seats.count": None, "seats.roster": "roster.csv"}
    kubeconfig = tmp_path / "kubeconfig"
    kubeconfig.write_text(kubeconfig.read_text().replace("https://127.0.0.1:1", fake_api.url))
    (tmp_path / "passphrase").write_text("unused")
    contest = Contest(
        tmp_path, fake_api, settings | {"event.timezone": "UTC"}, olympiad, marshal_api.serve
    )
    contest.seat_people("Anna", "Boris")
    contest.deploy(rounds=[PRACTICE, DAY])
    contest.replace_pods(born=LONG_AGO)
    for name, app in (("gate-1", "gate"), ("gate-2", "gate"), ("steward-1", "steward")):
        fake_api.put(OWN_PODS, own_pod(name, app))

    def await_cuts(seat=None):
        contest.share.append(("cut", seat))

    def stop_all(_places):
        contest.replace_pods()

    monkeypatch.setattr(orders, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(Workspace, "keyring", lambda _: Keyring(SECRET))
    monkeypatch.setattr("olympiad.deploy.engine.workspace.pulumi_root", lambda: None)
    contest.serve(ReadOwedTime.handled_by(lambda _: {}), *steward_routes(None, dict))
    contest.serve(ReadReadiness.handled_by(lambda _: Readiness(["one"], [], ["seat-02"])))
    contest.serve(GetAttendance.handled_by(lambda _: {}))
    monkeypatch.setattr(freeze, "await_cuts", await_cuts)
    monkeypatch.setattr(freeze, "archive", lambda _, s, __: contest.share.append(("kept", s)) or [])
    monkeypatch.setattr(freeze, "clear", lambda _, seat: contest.share.append(("cleared", seat)))
    monkeypatch.setattr(reset, "stop_all", stop_all)
    return contest
