"""The hall's own pages in Chromium, against a real gate and steward in this process.

It needs no cluster and no root. Set OLYMPIAD_PICTURES to a folder to keep the tests' pictures.
"""

import os
import shutil
import time
from pathlib import Path

import pytest

from olympiad.lab.authority import issue
from olympiad.lab.layout import DOMAIN
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.history import reset
from tests.browser.hall import STAFF, Hall
from tests.browser.network import Network
from tests.lab.browser import chromium
from tests.marshal.conftest import fake_api as fake_api
from tests.marshal.floor import running_steward
from tests.marshal.gates import running_gate
from tests.marshal.served import listening
from tests.waiting import eventually

ROUNDS = Round("day-1", 5 * 3600), Round("day-2", 5 * 3600)


@pytest.fixture(scope="package")
def certificates(tmp_path_factory):
    issue(folder := tmp_path_factory.mktemp("certificates"), DOMAIN)
    return folder


@pytest.fixture(scope="package")
def pictures(tmp_path_factory):
    return Path(os.environ.get("OLYMPIAD_PICTURES") or tmp_path_factory.mktemp("pictures"))


@pytest.fixture(scope="package")
def browser(certificates, tmp_path_factory):
    if not all(map(shutil.which, ("chromium", "certutil"))):
        pytest.skip("needs Chromium and certutil")
    with chromium(certificates / "ca.pem", tmp_path_factory.mktemp("home")) as browser:
        yield browser


@pytest.fixture
def hall(request, browser, certificates, pictures, fake_api, monkeypatch, tmp_path):
    """66 seats that are up, before day-1. A test may give `seats`, and fields of the HallSpec."""
    given = {"rounds": ROUNDS, "staff": STAFF} | getattr(request, "param", {})
    numbers = range(1, given.pop("seats", 66) + 1)
    places = {f"seat-{n:02}": Place(f"home-{n}", True, 2**30) for n in numbers}
    for seat, place in places.items():
        (tmp_path / "homes" / place.home).mkdir(parents=True)
        fake_api.seat(seat, born=time.time() - 60, worker="worker-2")
    monkeypatch.setattr(reset, "stop_all", lambda _: None)
    network = Network(certificates)
    with listening(network.server) as (port,):
        spec = HallSpec("Final", DOMAIN, port, places, keeping=Keeping(1, 2**30, 2**20), **given)
        fake_api.deploy(spec)
        with (
            running_steward(fake_api, monkeypatch, tmp_path / "homes", tmp_path / "own") as steward,
            running_gate() as gate,
        ):
            network.gate_url = gate.url
            eventually(lambda: gate.view.state and gate.view.steward, 30, 0.02)
            yield (hall := Hall(spec, fake_api, gate, steward, network, browser, pictures))
            for device in hall.devices:
                device.connection.mend()
                device.page.context.close()
    assert not [error for device in hall.devices for error in device.errors]
