"""`olympiad demo` from the outside, and what it leaves on the host."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from olympiad.deploy.downloads.cache import cache_folder
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.marshal.clock.model.blackout import GAP_SECONDS
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("the demo boots clusters of its own")]

SETTINGS = (
    "kernel/hostname",
    "kernel/keys/root_maxbytes",
    "kernel/keys/root_maxkeys",
    "kernel/panic",
    "kernel/panic_on_oops",
    "net/ipv4/ip_forward",
    "vm/overcommit_memory",
    "vm/panic_on_oom",
)


def untouched():
    """What no lab may change, even while it runs."""
    return {
        "settings": [Path("/proc/sys", name).read_text() for name in SETTINGS],
        "links": sorted(path.name for path in Path("/sys/class/net").iterdir()),
        "mounts": Path("/proc/self/mounts").read_text(),
        "files": [
            path
            for folder in ("/etc", "/opt", "/run", "/usr/libexec", "/var/lib", "/var/log")
            for path in sorted(Path(folder).glob("*"))
            if re.search("kube|cni|container|pods|netns|xtables", path.name)
        ],
    }


def lab_cgroups():
    top = Path("/sys/fs/cgroup")
    return {*top.glob("olympiad-*"), *top.glob("*/olympiad-*"), *top.glob("*/kubepods")}


def lab_processes():
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if re.search(
                rb"kube-|kubelet|containerd|jupyter-lab|lab\.machine",
                (process / "cmdline").read_bytes(),
            ):
                found.add(process.name)
    return found


@pytest.fixture
def lab(beside_the_cache):
    """Where the demo will run: apart from any demo of the user's, but with the same supplies."""
    cache = beside_the_cache / "a cache" / "olympiad"
    cache.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (cache / "supplies").symlink_to(cache_folder() / "supplies")
    lab = Lab(cache / "demo")
    yield lab
    lab.remove()


def demo(lab, *arguments):
    env = os.environ | {"XDG_CACHE_HOME": str(lab.folder.parent.parent)}
    command = [sys.executable, "-m", "olympiad", "demo", *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def logins(printed):
    return re.findall(r"(https://\S+) +seat-\d+ +password +(\S+)", printed)


def run_cell(lab, url, password, code):
    with closing(LabEvent(lab).visit(url, seconds=0)) as visit:
        assert visit.log_in(password)
        eventually(lambda: visit.request("GET", "/api").is_success)
        with visit.kernel() as kernel:
            return kernel.run(code)


def test_the_demo_opens_a_hall_outlives_a_crash_and_leaves_nothing(lab):
    host, cgroups, processes = untouched(), lab_cgroups(), lab_processes()

    printed = demo(lab, "--seats", "1")
    assert "GPUs are simulated" in printed
    ((url, password),) = logins(printed)
    run_cell(lab, url, password, "open('work', 'w').write('kept')")
    eventually(lambda: (lab.share / "homes/seat-01/spirals/solution.ipynb").exists())
    assert untouched() == host
    assert lab_cgroups() > cgroups
    assert lab_processes() > processes

    keeper = (lab.folder / "run/keeper.pid").read_text()
    assert len(logins(demo(lab, "--seats", "2"))) == 2
    assert (lab.folder / "run/keeper.pid").read_text() == keeper

    os.kill(int(keeper), signal.SIGKILL)
    eventually(lambda: lab_processes() <= processes)
    assert untouched() == host
    time.sleep(GAP_SECONDS)  # A shorter gap pauses nothing.

    ((url, same),) = logins(printed := demo(lab, "--seats", "1"))
    assert "came back paused" in printed
    assert same == password
    assert run_cell(lab, url, password, "print(open('work').read())") == "kept"

    assert "The demo is gone" in demo(lab, "--down")
    assert (untouched(), lab_cgroups()) == (host, cgroups)
    assert lab_processes() <= processes
    assert not lab.folder.exists()
    assert "no demo" in demo(lab, "--down")


def test_a_lab_ends_with_its_owner(lab, supplies):
    cgroups, processes = lab_cgroups(), lab_processes()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:
        lab.start(supplies, owner=owner.pid)
        assert lab.ready
        owner.kill()
    eventually(lambda: not lab.running)
    assert lab_cgroups() == cgroups
    eventually(lambda: lab_processes() <= processes)


@pytest.mark.release
def test_the_tutorials_commands_end_in_a_ranked_table(lab):
    root = Path(__file__).parents[2]
    *steps, clearing = re.findall(r"(?s)```sh\n(.*?)```", (root / "docs/tutorial.md").read_text())
    script = ["bash", "-exc", "".join([*steps, "cat ranking/results.csv\n", clearing])]
    env = os.environ | {"XDG_CACHE_HOME": str(lab.folder.parent.parent)}
    done = subprocess.run(script, cwd=root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(re.findall(r"(?m)^,seat-0\d,.*,absent", done.stdout)) == 3
    assert not lab.folder.exists()
