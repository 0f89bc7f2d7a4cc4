import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from olympiad.cli import main
from olympiad.lab import host
from tests import timing
from tests.lab.plugins import real_command_provider

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")

if sys.platform != "linux":  # The lab's modules cannot even be imported.
    collect_ignore = ["lab"]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked slow")
    parser.addoption(
        "--current-pulumi", action="store_true", help="build a current CLI, and use it in the lab"
    )


def pytest_configure(config):
    config.pluginmanager.register(timing)


def pytest_report_header():
    provider = real_command_provider() or "not installed, so a stand-in that runs ssh"
    return [f"lab: {host.obstacle() or 'available'}", f"command provider: {provider}"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("lab") and (reason := host.obstacle()):
        pytest.skip(reason)
    if slow := item.get_closest_marker("slow"):
        (reason,) = slow.args  # A mark with no reason fails with --all too.
        if not item.config.getoption("--all"):
            pytest.skip(f"only with --all: {reason}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, the last lines repeat each failure's message. A long one would bury the others."""
    report = yield
    if crash := getattr(report.longrepr, "reprcrash", None):
        crash.message = f"{Path(crash.path).name}:{crash.lineno}: {crash.message[:1000]}"
    return report


@pytest.fixture(autouse=True)
def _no_stack_of_the_users(monkeypatch):
    monkeypatch.delenv("PULUMI_STACK", raising=False)


@pytest.fixture
def olympiad(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["olympiad", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return SimpleNamespace(status=end.value.code, **capsys.readouterr()._asdict())

    return run


@pytest.fixture
def marshal_api(monkeypatch):
    """The marshal's real server. Only Kubernetes' forwarding of the port is left out."""
    from tests.marshal.served import served  # Late: the marshal needs Linux.

    with served(monkeypatch) as running:
        yield running
