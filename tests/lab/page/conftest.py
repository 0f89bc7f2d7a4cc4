"""One seat with no cluster: Chromium, Traefik, the gate and JupyterLab, all real, on loopback."""

import socket
import ssl
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest
from rich.console import Console

from olympiad.deploy.downloads import conda
from olympiad.lab.authority import issue
from olympiad.lab.layout import DOMAIN
from olympiad.lab.supplies import pins
from olympiad.marshal.clock import notifier
from olympiad.marshal.grading.hand_ins import relay
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place
from olympiad.staff.client.visit import Visit
from tests.events import own_cluster, run_program
from tests.lab import supplies as extras
from tests.lab.browser import chromium, log_in
from tests.lab.page.proxy import Routes, Traefik
from tests.lab.page.server import Server
from tests.lab.page.tabs import NOTEBOOK, Tab, write_notebook
from tests.marshal.conftest import fake_api as fake_api
from tests.marshal.floor import STAFF
from tests.marshal.gates import KEYS, RunningGate, running_gate
from tests.waiting import eventually


@dataclass
class Seat:
    url: str
    gate: RunningGate
    server: Server
    routes: Routes
    traefik: Traefik


@pytest.fixture(scope="package")
def jupyterlab(aloud):
    with aloud():
        return extras.jupyterlab(Console(soft_wrap=True))


@pytest.fixture(scope="package")
def ingress(aloud):
    """Traefik's program."""
    with aloud():
        folder = conda.installed("cluster", "Traefik", pins.CLUSTER, Console(soft_wrap=True))
    return folder / "bin/traefik"


@pytest.fixture(scope="package")
def certificates(tmp_path_factory):
    issue(folder := tmp_path_factory.mktemp("certificates"), DOMAIN)
    return folder


@pytest.fixture(scope="package")
def declared(tmp_path_factory):
    cluster = own_cluster(folder := tmp_path_factory.mktemp("event"))
    issue(folder, DOMAIN)
    return run_program(cluster | {"seats.count": 1, "event.domain": DOMAIN})


@pytest.fixture(scope="package")
def pictures(tmp_path_factory):
    return tmp_path_factory.mktemp("pictures")


@pytest.fixture(scope="package")
def browser(declared, certificates, pictures):  # Pulumi cannot run once Playwright's loop does.
    with chromium(certificates / "ca.pem", pictures) as browser:
        yield browser


@pytest.fixture
def seat(request, fake_api, monkeypatch, tmp_path, ingress, jupyterlab, declared, certificates):
    """Its round has just started. Its server has not."""
    outer, inner = _free_ports(2)
    for client in (notifier, relay):
        monkeypatch.setattr(client, "SEAT_PORT", inner)
    places, keeping = {"seat-01": Place("home", True, 2**30)}, Keeping(1, 2**30, 2**20)
    spec = HallSpec("Final", DOMAIN, outer, places, (), keeping, staff=STAFF)
    fake_api.deploy(spec)
    fake_api.seat("seat-01")
    server = Server(jupyterlab, tmp_path, inner, KEYS.token("home"))
    write_notebook(server.home / NOTEBOOK)
    with ExitStack() as running:
        gate = running.enter_context(running_gate())
        gate.start(**getattr(request, "param", {}))
        routes = Routes(declared, certificates, tmp_path / "routes.yaml", gate.url, server.url)
        routes.publish()
        traefik = running.enter_context(closing(Traefik(ingress, routes, outer)))
        running.callback(server.stop)
        url, trust = spec.url("seat-01"), ssl.create_default_context(cafile=certificates / "ca.pem")
        eventually(running.enter_context(closing(Visit(url, trust))).answers, pause=0.1)
        yield Seat(url, gate, server, routes, traefik)


@pytest.fixture
def early_tab(seat, browser, pictures, request):
    """Logged in, while the seat's server has yet to start."""
    with browser.new_context() as laptop:
        tab = Tab(laptop.new_page(), pictures)
        log_in(tab.page, f"{seat.url}/_olympiad/wait", "1", KEYS.password("home"))
        tab.page.wait_for_url(f"{seat.url}/lab")
        yield tab
        tab.photograph(f"last-{request.node.name}")


@pytest.fixture
def tab(seat, early_tab):
    """With a notebook open, and its kernel idle."""
    seat.server.start()
    early_tab.page.get_by_role("listitem").get_by_text(NOTEBOOK).dblclick()
    early_tab.await_notebook()
    return early_tab


def _free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]
