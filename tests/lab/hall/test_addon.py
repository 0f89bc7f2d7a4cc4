"""examples/contest-server, used as docs/addons.md says."""

import json
import shutil

import pytest

from olympiad.config.stack import yaml_text
from tests.events import EXAMPLE, PROGRAM
from tests.lab.hall.test_network import probe
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("restarts every seat twice")]


@pytest.mark.release
def test_seats_reach_the_example_by_name_and_it_reaches_none_of_them(hall):
    folder, fetch = (
        hall.event.folder,
        "import urllib.request as r; print(r.urlopen(%r).read().decode())",
    )
    with hall.changed(network=yaml_text.load((EXAMPLE / "allow.yaml").read_text())):
        try:
            for name in ("__main__.py", "server.py"):
                shutil.copy(EXAMPLE / name, folder)
            assert hall.json("up", "--yes")["changes"]["Your own"] == {"create": 2}
            with hall.kernel("seat-01") as kernel:
                eventually(
                    lambda: json.loads(kernel.run(probe({"it": ("tcp", "contest.hall", 8000)})))[
                        "it"
                    ]
                )
                answer = kernel.run(fetch % "http://contest.hall:8000")
            assert json.loads(answer) == {"seats": list(hall.urls)}

            targets = {
                "itself": ("tcp", "127.0.0.1", 8000),
                "the API server": ("tcp", "10.43.0.1", 443),
            }
            targets["a seat"] = ("tcp", hall.pod("seat-01")["status"]["podIP"], 8888)
            in_it = ("exec", "-n", "olympiad-addons", "deployment/contest", "--")
            reached = json.loads(hall.lab.kubectl(*in_it, "python", "-c", probe(targets)))
            assert reached == {"itself": True, "the API server": False, "a seat": False}
        finally:
            shutil.copy(PROGRAM, folder)
    assert "olympiad-addons" not in hall.get("namespaces")
