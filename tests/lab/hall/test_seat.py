"""What a contestant finds inside a seat."""

import json
from collections import Counter

import pytest

from olympiad.config.stack.stackfile import read_event
from olympiad.errors import OlympiadError
from olympiad.lab.layout import WORKERS
from olympiad.lab.supplies.images import MARSHAL_IMAGE, SEAT_IMAGE
from olympiad.staff.client.visit import CellFailed

pytestmark = pytest.mark.lab


def test_seats_are_spread_and_each_holds_one_slice(hall):
    pods = hall.get("pods").values()
    assert sorted(Counter(pod["spec"]["nodeName"] for pod in pods).values()) == [1, 1, 2]
    for pod in pods:
        assert pod["status"]["qosClass"] == "Guaranteed"
        assert pod["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/mig-2g.20gb"] == "1"


def test_every_worker_keeps_the_image(hall):
    keepers = [
        (pod["spec"]["nodeName"], pod["spec"]["containers"][0]["image"], pod["status"]["phase"])
        for name, pod in hall.get("pods", "olympiad-system").items()
        if name.startswith("image-keeper")
    ]
    assert sorted(keepers) == [(worker, SEAT_IMAGE, "Running") for worker in WORKERS]


def test_the_marshal_runs_on_an_image_of_its_own_which_has_no_tornado(hall):
    pods = hall.get("pods", "olympiad-system").items()
    own = (pod for name, pod in pods if not name.startswith("image-keeper"))
    assert {pod["spec"]["containers"][0]["image"] for pod in own} == {MARSHAL_IMAGE}
    find = "import importlib.util as u; print(u.find_spec('tornado'))"
    in_a_gate = ("exec", "-n", "olympiad-system", "daemonset/gate", "--", "python")
    assert hall.lab.kubectl(*in_a_gate, "-I", "-c", find).strip() == "None"
    assert "/var/marshal/code/tornado" in hall.lab.kubectl(*in_a_gate, "-c", find)


def test_the_kernel_runs_under_the_seats_limits(hall, kernel):
    seats = read_event(hall.event.stack_file).seats
    kernel.run(
        "from pathlib import Path\n"
        "def limit(*names):\n"
        "    paths = [Path('/sys/fs/cgroup', name) for name in names]\n"
        "    print(next(path for path in paths if path.exists()).read_text().split()[0])"
    )
    assert int(kernel.run("limit('memory.max', 'memory/memory.limit_in_bytes')")) == seats.memory
    assert int(kernel.run("limit('cpu.max', 'cpu/cpu.cfs_quota_us')")) == seats.cpu * 100
    kernel.run("import numpy, os, threadpoolctl; (blas, *_) = threadpoolctl.threadpool_info()")
    assert (
        kernel.run("print(os.cpu_count(), blas['num_threads'])").split() == [f"{seats.threads}"] * 2
    )


@pytest.mark.parametrize(("folder", "mebibytes"), [("/dev/shm", 96), ("/tmp", 64)])
def test_scratch_space_has_its_size_and_can_be_filled(hall, kernel, folder, mebibytes):
    kernel.run(f"from pathlib import Path; big = Path('{folder}/big')")
    kernel.run(f"big.write_bytes(bytes({mebibytes - 1} << 20))")
    with pytest.raises(CellFailed, match="No space left"):
        kernel.run(f"big.write_bytes(bytes({mebibytes + 1} << 20))")
    with hall.kernel("seat-01") as another:
        assert another.run("print('starts')") == "starts"
    kernel.run("big.unlink()")


@pytest.mark.parametrize("folder", ["datasets", "models"])
def test_shared_files_are_read_only(hall, kernel, folder):
    file = hall.lab.share / folder / "train.csv"
    file.write_text("x,y")
    file.chmod(0o666)
    assert kernel.run(f"print(open('/{folder}/train.csv').read())") == "x,y"
    with pytest.raises(CellFailed, match="Read-only file system"):
        kernel.run(f"open('/{folder}/train.csv', 'w')")


@pytest.mark.parametrize("folder", ["/", "/opt/conda/", "/etc/olympiad/", "/run/login/"])
def test_the_system_is_read_only(kernel, folder):
    with pytest.raises(CellFailed, match="Read-only file system"):
        kernel.run(f"open('{folder}new', 'w')")


def test_a_contestant_has_no_privileges(kernel):
    lines = kernel.run("print(open('/proc/self/status').read())").splitlines()
    status = {name: value.split() for name, _, value in (line.partition(":") for line in lines)}
    assert status["Uid"] == ["1000"] * 4
    assert status["CapBnd"] == ["0" * 16]
    assert (status["NoNewPrivs"], status["Seccomp"]) == (["1"], ["2"])
    assert "serviceaccount" not in kernel.run("print(open('/proc/self/mounts').read())")


def test_the_namespace_refuses_an_unconfined_pod(hall):
    with pytest.raises(OlympiadError, match='violates PodSecurity "restricted'):
        hall.lab.kubectl("run", "x", "-n", "olympiad", f"--image={SEAT_IMAGE}", "--dry-run=server")


def test_the_clock_shows_the_events_time_zone(kernel):
    assert kernel.run("import time; print(time.strftime('%z'))") == "+0900"


def test_a_terminal_opens_at_home(hall):
    with hall.contestant("seat-01") as visit:
        name = visit.request("POST", "/api/terminals").json()["name"]
        with visit.websocket(f"/terminals/websocket/{name}") as terminal:
            terminal.send(json.dumps(["stdin", "echo $HOME:$PWD:$((6 * 7))\r"]))
            shown = ""
            while ":42" not in shown:
                shown += str(json.loads(terminal.recv(60))[1])
        visit.request("DELETE", f"/api/terminals/{name}")
    assert "/home/jovyan:/home/jovyan:42" in shown


def test_packages_and_kernels_can_be_added_at_home(hall, kernel):
    kernel.run(
        "import pathlib, site\n"
        "packages = pathlib.Path(site.getusersitepackages())\n"
        "packages.mkdir(parents=True, exist_ok=True)\n"
        "(packages / 'mine.py').write_text('answer = 42')\n"
        "!python -m ipykernel install --user --name mine"
    )
    with hall.contestant("seat-01") as visit, visit.kernel("mine") as mine:
        assert mine.run("import mine; print(mine.answer)") == "42"
    assert (hall.home("seat-01") / ".local/share/jupyter/kernels/mine").is_dir()
