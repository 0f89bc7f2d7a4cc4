import sys

import pytest
from hypothesis import settings

from olympiad.lab import host

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")

if sys.platform != "linux":  # The lab's modules cannot even be imported.
    collect_ignore = ["lab"]


def pytest_report_header():
    return f"lab: {host.obstacle() or 'available'}"


def pytest_runtest_setup(item):
    if item.get_closest_marker("lab") and (reason := host.obstacle()):
        pytest.skip(reason)


@pytest.fixture(autouse=True)
def _no_stack_of_the_users(monkeypatch):
    monkeypatch.delenv("PULUMI_STACK", raising=False)
