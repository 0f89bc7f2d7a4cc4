"""Two pushes at once, through the API server and containerd, which report a command's end."""

import shutil
import signal
import subprocess

import pytest

from tests.staff.push.conftest import read, write
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def test_a_push_that_another_overtakes_is_told_so(contest):
    folder, share = contest.event.folder, contest.lab.share
    write(folder, {"models/large": ""})
    with (folder / "models/large").open("wb") as large:
        large.truncate(2**30)
    options = {"cwd": folder, "env": contest.event.pulumi.environment, "text": True}
    with subprocess.Popen(contest.command("push"), stderr=subprocess.PIPE, **options) as first:
        try:
            eventually(lambda: list(share.glob("models/.incoming/*/large")), 120, 0.02)
            first.send_signal(signal.SIGSTOP)
            (folder / "models/large").rename(folder / "large")
            write(folder, {"models/small": "second"})
            contest.olympiad("push")
            first.send_signal(signal.SIGCONT)
            said = first.communicate(timeout=120)[1]
            assert (first.returncode, "stopped, since another began" in said) == (1, True), said
            assert read(share / "models") == {"small": "second"}
        finally:
            first.kill()
            (folder / "large").unlink(missing_ok=True)
            shutil.rmtree(folder / "models")
            (folder / "models").mkdir()
            contest.olympiad("push")
            (folder / "models").rmdir()
