"""Two whole rounds over NFS: a real JupyterLab on one client, and the real steward on another.

There is no cluster here. The API is the tests' own, and this test plays the gate and the kubelet.
"""

import asyncio
import json
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import httpx2
import pytest
from rich.console import Console

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.components.marshal.hall_spec import hall_spec_of
from olympiad.components.workstation import settings
from olympiad.components.workstation.pod import pod_spec
from olympiad.config.plan.credentials import Keyring
from olympiad.marshal.api.client import Link
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.clock.model.orders import End, Extend, Start
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from olympiad.marshal.history.model.requests import ClearHomes, ListVersions
from olympiad.names import GATE, STEWARD, WARDEN
from olympiad.staff.collect.collect import collect
from olympiad.staff.push.send import Materials
from tests.events import SECRET, plan
from tests.lab.storage.clients import PYTHON, QUOTA
from tests.lab.storage.share import AS_SEAT
from tests.marshal.fake_api import FakeApi
from tests.marshal.served import own_pod
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine")]

ROUNDS = [{"name": name, "duration": "1h", "required": ["answer"]} for name in ("one", "two")]
NEAR = 30
"""Seconds: enough for two orders, in an emulator that is busy."""
PLAN = plan({"seats.count": 2, "seats.disk": "64Mi", "rounds": ROUNDS, "history.every": "2s"})


class Hall:
    def __init__(self, machine, server, jupyter):
        self.machine, self.server, self.jupyter = machine, server, jupyter
        self.access = Access.from_text(
            json.dumps(
                {
                    "clusters": [{"name": "c", "cluster": {"server": server.url}}],
                    "users": [{"name": "u", "user": {"token": "t"}}],
                    "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
                    "current-context": "x",
                }
            )
        )

    def push(self, folder, files):
        write(folder, files)
        materials = Materials(PLAN.event, folder / "Pulumi.test.yaml")
        return materials.push(self.access, "", Console(), lambda _: nullcontext(lambda _: None))

    def ask(self, request):
        return asyncio.run(marshal.ask(self.access, request))

    def order(self, order):
        return self.ask(GiveOrder(order=order, id=f"{time.time()}")).state.recorded.current

    def now(self):
        return float(self.machine.run("date +%s.%N"))

    def in_seat(self, number, script):
        home = f"/seats/homes/seat-0{number}"
        return self.machine.run(f"{AS_SEAT} env -C {home} sh -ec {shlex.quote(script)}")

    def save(self, path, text):
        file = {"type": "file", "format": "text", "content": text}
        return self.jupyter.put(f"/api/contents/{path}", json=file)

    def collect(self, folder, round):
        made = asyncio.run(collect(PLAN, self.access, {}, folder, round, None, lambda _: None))
        paths = (path for path in folder.glob("seat-*/**/*") if path.is_file())
        flags = {seat: each.flags for seat, each in made.manifest.entrants.items() if each.flags}
        return {str(path.relative_to(folder)): path.read_text() for path in paths}, flags


@contextmanager
def service(machine, name, command):
    machine.run(f"systemd-run -q --collect --unit {name} {command}")
    try:
        yield
    finally:
        print(machine.attempt(f"systemctl stop {name}; journalctl -o cat -u {name}").stdout)


def jupyterlab(clients, folder):
    """With a seat's own settings. It ends every process that it sees, so it sees only its own."""
    spec = pod_spec(PLAN.event, PLAN.seats[0], "home", {})
    environment = [f"{each.name}={each.value}" for each in spec.containers[0].env]
    write(folder, {each.path: settings.FILES[each.key] for each in settings.VOLUME.items})
    clients.copy_in(folder, ["."], "/etc/olympiad")
    clients.machine.run("""
        mkdir -p /opt/conda /home/jovyan /run/login; printf token >/run/login/token
        echo {} >/run/login/environment
        mkdir -p /tasks
        mount --bind /seats/marshal/released /tasks
        mountpoint -q /opt/conda || mount -r LABEL=conda /opt/conda
        mount --bind /seats/homes/seat-01 /home/jovyan; install -d -o 1000 /run/jupyter
    """)
    alone = f"unshare --pid --fork --kill-child --mount-proc {AS_SEAT}"
    return f"{alone} env PATH=/opt/conda/bin:/usr/bin {shlex.join(environment)} tini jupyter lab"


@pytest.fixture
def hall(clients, monkeypatch, tmp_path):
    def forward(_access, _pod, server):
        """SSH forwards the ports here, in place of Kubernetes."""
        near = heavy if server is Server.HEAVY else light
        return Link(socket.create_connection(("127.0.0.1", near)))

    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]
    port, light, heavy = (each.getsockname()[1] for each in listeners)
    for each in listeners:
        each.close()
    machine, server = clients.machine, FakeApi()
    clients.empty()
    clients.copy_in(Path(__file__).parent, ["in_the_pod.py"], "/opt/marshal")
    machine.run("printf token >/var/marshal/token; rm -f /var/marshal/ready")
    server.deploy(hall_spec_of(PLAN, Keyring(SECRET)))
    for app in (GATE, STEWARD, WARDEN):
        server.put(OWN_PODS, own_pod(app, app))
    tunnels = [f"-R6443:127.0.0.1:{server.server_port}", f"-L{port}:127.0.0.1:8888"]
    tunnels += [f"-L{light}:127.0.0.1:{Server.STEWARD}", f"-L{heavy}:127.0.0.1:{Server.HEAVY}"]
    login = {"Authorization": "token token"}
    with (
        subprocess.Popen(machine.login("-N", *tunnels, shared=False)) as ssh,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=login, timeout=120) as web,
    ):
        hall = Hall(machine, server, web)
        monkeypatch.setattr(marshal, "forward", forward)
        try:
            with (
                service(machine, "seat", jupyterlab(clients, tmp_path / "settings")),
                service(machine, "steward", f"{PYTHON} in_the_pod.py steward"),
            ):
                started = "test -e /var/marshal/ready && curl -fs 127.0.0.1:8888/api"
                eventually(lambda: machine.attempt(started).returncode == 0, 300, pause=2)
                yield hall
        finally:
            ssh.kill()
            server.close()


def push_and_correct(hall, folder, tasks):
    """The seats' client holds the old data open, so no stale handle tells it of the new."""
    files = {"tasks/one/statement": "one", "tasks/one/a/starter/a.py": "1", "datasets/d/x": "1"}
    hall.push(folder, files | {"tasks/one/a/data/in/x": "old"})
    assert (tasks(), hall.in_seat(2, "cat /seats/datasets/d/x; ls -A /seats/datasets")) == (
        "",
        "1d",
    )
    hall.order(Start())
    assert eventually(tasks) == "one"
    notice = {"cuts": 0, "revision": 0, "until": None}
    notice["handOut"] = {"rounds": ["one"], "from": 0, "until": None, "byRound": False}
    hall.jupyter.put("/olympiad/terms", json=notice).raise_for_status()
    assert eventually(lambda: hall.in_seat(1, "cat a/data/in/x || true")) == "old"

    with service(hall.machine, "reader", f"{AS_SEAT} tail -f /tasks/one/a/data/in/x"):
        corrected = {"tasks/one/a/data/in/x": "new", "tasks/one/a/starter/a.py": "2"}
        assert hall.push(folder, corrected).corrected == {"one": ["a/data/in/x", "a/starter/a.py"]}
        assert eventually(lambda: hall.in_seat(1, "cat a/a.corrected-1.py || true")) == "2"
        assert hall.in_seat(1, "cat a/data/in/x a/a.py") == "new1"
    assert not hall.push(folder, {})
    hall.jupyter.put("/olympiad/terms", json=notice | {"handOut": None}).raise_for_status()
    time.sleep(2)
    hall.in_seat(1, "rm -r a/*.py a/.starter.json")  # The links stay, and are not to be flagged.


@pytest.mark.release
def test_two_rounds_give_the_jury_the_right_bytes(hall, tmp_path):
    def tasks():
        return hall.in_seat(2, "cat /seats/marshal/released/*/statement || true")

    hall.in_seat(1, "mkdir /other/marshal/tasks/two; echo two >/other/marshal/tasks/two/statement")
    push_and_correct(hall, tmp_path / "event", tasks)

    hall.save("answer", "OLD").raise_for_status()
    hall.in_seat(2, "printf OLD >answer")
    eventually(lambda: all("answer" in hall.ask(ListVersions(seat=s.id)) for s in PLAN.seats))

    hall.in_seat(1, f"head -c {QUOTA} /dev/zero | dd of=filler bs=1M conv=fsync || true")
    assert hall.save("answer", "x" * 2**22).is_error
    assert hall.jupyter.get("/api/contents/answer").json()["content"] == "OLD"
    hall.jupyter.delete("/api/contents/filler").raise_for_status()
    eventually(lambda: hall.save("answer", "second").is_success)

    hall.order(End())  # Then the time is given back, to have deadlines that are near.
    hall.order(Extend(seconds=NEAR))
    deadline = hall.order(Extend(seat="seat-02", seconds=3600)).nominal
    notice = {"cuts": 0, "revision": 1, "until": deadline}
    hall.jupyter.put("/olympiad/terms", json=notice).raise_for_status()
    time.sleep(max(0, deadline - 3 - hall.now()))
    hall.save("answer", "NEW").raise_for_status()
    hall.in_seat(2, "printf NEW >answer")
    assert hall.now() < deadline, "the emulated machine is too slow for this test"

    eventually(lambda: hall.machine.attempt("systemctl is-active seat").returncode)
    eventually(lambda: hall.in_seat(2, "ls /share/marshal/history/seat-02/pinned || true"))
    hall.in_seat(2, "printf EXTRA >answer")
    ended = hall.order(End())
    eventually(lambda: min(hall.now(), time.time()) > ended.last)
    first = {
        "seat-01/work/answer": "NEW",
        "seat-02/nominal/answer": "NEW",
        "seat-02/work/answer": "EXTRA",
    }
    assert hall.collect(tmp_path / "one", "one") == (first, {})

    hall.ask(ClearHomes(discard=False, by="chief", reason=""))
    assert [hall.in_seat(number, "ls -A") for number in (1, 2)] == ["", ""]
    hall.order(Start())
    eventually(lambda: tasks() == "two")
    hall.in_seat(1, "printf two >answer")
    ended = hall.order(End())
    eventually(lambda: min(hall.now(), time.time()) > ended.last)
    work, flags = hall.collect(tmp_path / "two", "two")
    assert (work, list(flags)) == ({"seat-01/work/answer": "two"}, ["seat-02"])
    assert hall.collect(tmp_path / "one-again", "one") == (first, {})
