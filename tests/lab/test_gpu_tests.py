"""The tests in tests/gpu seldom meet a card, so here they run on the lab's mock driver.

That shows that they work on a machine that has only pytest. It shows nothing about a card.
"""

import os
import re
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from olympiad.lab.supplies import slices
from tests.events import CHECKOUT

pytestmark = pytest.mark.lab

PYTEST = ("_pytest", "iniconfig", "packaging", "pluggy*", "py.py", "pygments", "pytest")
ONE_SLICE = ("nvidia0", "nvidia-caps/nvidia-cap3", "nvidia-caps/nvidia-cap4")


def test_they_pass_with_nothing_installed_but_pytest(supplies, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    (packages,) = tmp_path.glob("bare/lib/*/site-packages")
    for pattern in PYTEST:
        for ours in Path(sysconfig.get_path("purelib")).glob(pattern):
            (packages / ours.name).symlink_to(ours)
    (tmp_path / "dev/nvidia-caps").mkdir(parents=True)
    for node in ONE_SLICE:
        (tmp_path / "dev" / node).touch()
    env = {
        "LAB_DEV": tmp_path / "dev",
        "LD_LIBRARY_PATH": slices.libraries(supplies.slices),
        "PATH": f"{supplies.slices}/driver/usr/bin:{os.defpath}",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = [tmp_path / "bare/bin/python", "-m", "pytest", "-p", "no:cacheprovider", "tests/gpu"]
    done = subprocess.run(command, cwd=CHECKOUT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(re.findall(r"(?m)^SKIPPED .*?: (.*)", done.stdout)) == {
        "needs PyTorch in this Python"
    }
