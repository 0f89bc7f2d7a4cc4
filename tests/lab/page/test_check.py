"""The row `page` of `olympiad check`, against the real JupyterLab and against altered builds."""

import shutil
import ssl
from contextlib import closing

import pytest

from olympiad.staff.check.observe import Observation, look_inside
from olympiad.staff.client.visit import Visit
from tests.marshal.gates import KEYS

pytestmark = pytest.mark.lab


def test_a_build_that_lacks_what_saving_relies_on_fails(seat, jupyterlab, certificates, tmp_path):
    build = shutil.copytree(jupyterlab / "share/jupyter/lab", tmp_path / "build")
    seat.server.start(f"--app-dir={build}")
    trust = ssl.create_default_context(cafile=certificates / "ca.pem")

    def errors():
        with closing(Visit(seat.url, trust)) as visit:
            visit.require_login(KEYS.password("home"))
            look_inside(observed := Observation(), visit, {"page": (), "clock": ()})
        assert "clock" in observed.values
        return observed.errors

    assert errors() == {}
    (core,) = build.glob("static/jlab_core.*.js")
    core.write_bytes(core.read_bytes().replace(b"_raiseConflict", b"_askWhichToKeep"))
    assert errors() == {"page": "its JupyterLab lacks _raiseConflict, which saving relies on"}
    index = build / "static/index.html"
    index.write_text(index.read_text().replace("</body>", ""))
    assert errors() == {"page": "its JupyterLab's page does not load the clock and the panel"}
