"""A home keeps the work, and whatever is in it, the seat starts."""

import os
import shutil

import pytest

from olympiad.errors import OlympiadError
from olympiad.staff.client.visit import CellFailed

pytestmark = pytest.mark.lab

SEAT = "seat-03"
CRASH = "import os; open('/home/jovyan/it-ran', 'w'); os._exit(1)"
NO_LOGIN = (
    '{"IdentityProvider": {"hashed_password": ""}, "ServerApp": {"port": 1},'
    ' "PasswordIdentityProvider": {"hashed_password": "", "password_required": false}}'
)
SABOTAGE = {
    ".bashrc": "touch /home/jovyan/it-ran; exit 1",
    ".profile": "touch /home/jovyan/it-ran; exit 1",
    ".jupyter/jupyter_config.py": CRASH,
    ".jupyter/jupyter_lab_config.py": CRASH,
    ".jupyter/jupyter_server_config.json": NO_LOGIN,
    ".jupyter/jupyter_server_config.py": CRASH,
    ".local/bin/jupyter": "#!/bin/sh\ntouch /home/jovyan/it-ran",
    ".local/etc/jupyter/jupyter_server_config.json": NO_LOGIN,
    ".local/lib/python3.13/site-packages/crash.pth": CRASH,
    ".local/lib/python3.13/site-packages/usercustomize.py": CRASH,
    ".local/share/jupyter/kernels/broken/kernel.json": "{",
    ".local/share/jupyter/kernels/python3/kernel.json": "{",
    ".local/share/jupyter/runtime": "a file where a folder should be",
    "jupyter_server_config.py": CRASH,
    "tornado.py": CRASH,
}


@pytest.fixture
def home(hall):
    """It is empty before and after."""

    def empty():
        for path in hall.home(SEAT).iterdir():
            (shutil.rmtree if path.is_dir() else os.remove)(path)

    empty()
    yield hall.home(SEAT)
    empty()


def test_work_and_the_login_survive_deleting_the_pod(hall, home):
    with hall.contestant(SEAT) as visit:
        with visit.kernel() as kernel:
            kernel.run("open('решение.txt', 'w').write('42')")
        before = hall.processes()[f"{SEAT}-0"]
        hall.delete_pod(SEAT)
        assert hall.processes()[f"{SEAT}-0"] != before
        with hall.stranger(SEAT):  # The route is back.
            assert visit.request("GET", "/files/решение.txt").text == "42"
    assert not (hall.home("seat-02") / "решение.txt").exists()


def test_the_server_and_its_kernels_write_nothing_at_home(hall, home):
    with hall.contestant(SEAT) as visit, visit.kernel() as kernel:
        kernel.run("1")
        workspace = {"data": {}, "metadata": {"id": "default"}}
        assert visit.request("PUT", "/lab/api/workspaces/default", json=workspace).is_success
    assert list(home.iterdir()) == []


def test_nothing_at_home_stops_the_server_or_changes_its_login(hall, home):
    with hall.kernel(SEAT) as kernel:
        kernel.run(
            "import pathlib, site\n"
            "assert site.getusersitepackages().endswith('.local/lib/python3.13/site-packages')\n"
            f"for name, text in {SABOTAGE!r}.items():\n"
            "    path = pathlib.Path.home() / name\n"
            "    path.parent.mkdir(parents=True, exist_ok=True)\n"
            "    path.write_text(text)\n"
            "    path.chmod(0o755)\n"
            "pathlib.Path.home().chmod(0)"
        )
    hall.delete_pod(SEAT)
    with hall.stranger(SEAT) as visit:
        assert visit.request("GET", "/api/contents").status_code == 403
        assert visit.log_in(hall.passwords[SEAT])
        assert visit.request("GET", "/lab").is_success
        assert "python3" in visit.request("GET", "/api/kernelspecs").json()["kernelspecs"]
        assert not (home / "it-ran").exists()
        # The contestant can mend it alone.
        for name in (".local", "tornado.py"):
            assert visit.request("DELETE", f"/api/contents/{name}").status_code == 204
        with visit.kernel() as kernel:
            assert kernel.run("print('mended')") == "mended"


def test_an_unreadable_folder_of_kernels_hides_only_its_own(hall, home):
    with hall.kernel(SEAT) as kernel:
        kernel.run(
            "!mkdir -p ~/.local/share/jupyter/kernels; chmod 0 ~/.local/share/jupyter/kernels"
        )
    with hall.contestant(SEAT) as visit:
        assert list(visit.request("GET", "/api/kernelspecs").json()["kernelspecs"]) == ["python3"]
        with visit.kernel() as kernel:
            assert kernel.run("print('runs')") == "runs"


def test_a_full_home_lets_its_seat_start_refuses_a_save_and_keeps_the_last(hall, home):
    def save(text):
        file = {"type": "file", "format": "text", "content": text}
        return visit.request("PUT", "/api/contents/work.txt", json=file)

    hall.run_inside("mount", "-t", "tmpfs", "-o", "size=1m,uid=1000,gid=100", "tmpfs", home)
    try:
        fill = "printf first >work.txt; chown 1000 work.txt; ! cat /dev/zero >everything"
        hall.run_inside("env", "-C", home, "sh", "-c", fill)
        hall.delete_pod(SEAT)
        with hall.contestant(SEAT) as visit, visit.kernel() as kernel:
            assert visit.request("GET", "/lab").is_success
            assert "No space left" in save("second").text
            assert hall.run_inside("ls", "-A", home).split() == ["everything", "work.txt"]
            assert visit.request("GET", "/files/work.txt").text == "first"
            write = "from pathlib import Path; Path(%r).write_bytes(bytes(%d))"
            with pytest.raises(CellFailed, match="No space left"):
                kernel.run(write % ("more", 4))

            assert visit.request("DELETE", "/api/contents/everything").status_code == 204
            kernel.run(write % ("more", 4))
            with pytest.raises(CellFailed, match="No space left"):
                kernel.run(write % ("/tmp/filler", 99 << 20))
            assert save("second").is_success  # Full scratch space stops no save.
    finally:
        hall.run_inside("umount", "--lazy", home)
        hall.delete_pod(SEAT)


def test_a_kubelet_may_look_up_a_home_before_its_seat_is_known_to_be_there(hall):
    as_kubelet = ("--as=system:node:has-no-seat", "--as-group=system:nodes", "-n", "olympiad")
    claims = hall.get("persistentvolumeclaims")
    claim = next(name for name in claims if name.startswith(SEAT))
    for what in (f"pvc/{claim}", f"pv/{claims[claim]['spec']['volumeName']}"):
        assert claim in hall.lab.kubectl("get", what, *as_kubelet)
    with pytest.raises(OlympiadError, match="no relationship found"):
        hall.lab.kubectl("get", f"secret/{SEAT}", *as_kubelet)
