"""What conftest.py does to a run of the tests."""

import os
import subprocess
import sys

from tests.events import CHECKOUT

MODULE = """
import pytest

@pytest.fixture
def costly():
    open("booted", "w").close()

@pytest.mark.slow("it takes an age")
def test_slow(costly): ...

def test_quick(): ...
"""


def test_a_slow_test_is_skipped_with_its_reason_before_its_fixtures_unless_all_are_asked(tmp_path):
    def run(*options):
        command = [sys.executable, "-m", "pytest", "-rs", "-p", "tests.conftest", *options]
        env = os.environ | {"PYTHONPATH": str(CHECKOUT)}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    (tmp_path / "test_it.py").write_text(MODULE)
    assert "only with --all: it takes an age" in run()
    assert not (tmp_path / "booted").exists()
    assert "2 passed" in run("--all")
