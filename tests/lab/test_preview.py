"""The real engine previews the reference event from a copy of the checkout, with no network."""

import json
import os
import shutil
import sys
from collections import Counter

import pytest

from olympiad.lab.commands import run
from tests.events import CHECKOUT
from tests.lab.plugins import command_provider

pytestmark = pytest.mark.lab


def test_the_venue_previews_with_no_host_key_secret_or_network(supplies, tmp_path):
    clone = tmp_path / "clone"
    clone.mkdir()
    for name in ("Pulumi.yaml", "Pulumi.venue.yaml", "__main__.py"):
        shutil.copy(CHECKOUT / name, clone)
    (clone / ".venv").symlink_to(sys.prefix)
    path = (*supplies.programs, supplies.provider, command_provider(tmp_path / "command"))
    env = {
        "HOME": str(tmp_path),
        "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
        "PULUMI_BACKEND_URL": f"file://{tmp_path}",
        "PULUMI_CONFIG_PASSPHRASE": "for this test",
        "PULUMI_SKIP_UPDATE_CHECK": "1",
    }
    script = "ip link set lo up && pulumi stack init venue >&2 && pulumi preview --json"
    preview = json.loads(run("unshare", "--net", "sh", "-c", script, env=env, cwd=clone))

    kinds = Counter(step["newState"]["type"].rpartition(":")[2] for step in preview["steps"])
    assert (kinds["Workstation"], kinds["Rke2Node"], kinds["Release"]) == (66, 23, 4)
    assert kinds["Command"] == 2 * 23 + 3
    said = " ".join(diagnostic["message"] for diagnostic in preview["diagnostics"])
    assert "would strand 3 seats" in said
    assert "`pulumi up` will refuse: olympiad:secret is not set" in said
