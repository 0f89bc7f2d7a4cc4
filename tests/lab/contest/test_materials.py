"""From an event folder to a closed seat: a task, data, a package, an environment and Git."""

import json
import random
import shutil
import subprocess
import time
from hashlib import sha256

import pytest

from olympiad.lab.layout import VENUE_HOST
from tests.lab.contest.contest import ANNA, BORIS, FINAL, JUDGE, PRACTICE, ROSTER, TIEBREAK
from tests.staff.push.conftest import write
from tests.staff.push.wheels import wheel
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("restarts every seat twice")]

GIT_PORT, SECRET = 9418, "hush $HOME ${PATH} 'x'"
LARGE = random.Random(0).randbytes(20 * 2**20)
ROUNDS = [PRACTICE, FINAL, TIEBREAK, *(PRACTICE | {"name": name} for name in ("pushed", "later"))]


@pytest.fixture
def furnished(contest):
    folder, share = contest.over().event.folder, contest.lab.share
    own = wheel(folder / "wheels", "lens", "1.0", "numpy")
    heading, *rows = ROSTER.splitlines()
    rows = [f"{row},token-{number}" for number, row in enumerate(rows, 1)]
    write(folder, {"datasets/large": LARGE, "tokens.csv": "\n".join([f"{heading},token", *rows])})
    seats = {"packages": [f"./wheels/{own.name}"], "roster": "tokens.csv"}
    seats["env"] = {"TOKEN": {"column": "token"}}
    git = {"name": "git", "cidr": VENUE_HOST, "ports": GIT_PORT, "hostnames": ["git.test"]}
    with contest.changed(rounds=ROUNDS, seats=seats, network={"allow": [git]}):
        try:
            secret = ("config", "set", "--secret", "--path", "seats.env.PASSWORD")
            contest.event.pulumi.run(*secret, stdin=SECRET)
            for place in ("pushed/spirals", "later/hidden"):
                contest.olympiad("task", "new", place)
            contest.deploy()
            yield contest
        finally:
            contest.over()
            for place in ("tasks", "datasets", "wheels"):
                shutil.rmtree(folder / place)
                (folder / place).mkdir()
            contest.event.set(seats={"packages": None})
            contest.olympiad("push")
            for place in ("tasks", "datasets"):
                (folder / place).rmdir()
            (folder / "lab.lock.json").unlink()
    assert not list((share / "datasets").iterdir())


def test_a_task_goes_from_the_event_folder_to_running_in_a_closed_seat(furnished, tmp_path):
    """One story, since it costs two deployments."""
    before_the_round(furnished)
    furnished.give("start", round="pushed")
    furnished.running()
    with furnished.contestant(ANNA) as visit, visit.kernel() as kernel:
        what_a_kernel_has(furnished, kernel)
        what_a_terminal_has(visit)
        clone_and_push(furnished, kernel, tmp_path)
        a_correction(furnished, visit, kernel)
    told = furnished.json("rehearse", 1, 2, "--task", "pushed/spirals")
    assert (told["actions"]["notebook"]["count"], told["errors"]) == (2, [])


def checked(contest, *seats):
    skip = ("--skip", "gpu,quota,speed,closed,allowed")
    rows = contest.json("check", *seats, *skip, status=None)["checks"]
    assert {"data", "packages", "secrecy"} <= {each["check"] for each in rows}
    return {each["check"]: each["why"] for each in rows if each["outcome"] == "failed"}


def before_the_round(contest):
    assert not checked(contest, 1, 4)
    with contest.kernel(JUDGE) as kernel:
        listing = "import os; print(sorted(os.listdir('/tasks/later/hidden')))"
        assert "statement.md" in (seen := kernel.run(listing))
        assert "jury" not in seen
    eventually((contest.home(JUDGE) / "later/hidden/solution.ipynb").exists)
    assert "only the jury" in contest.olympiad("rehearse", 1, "--task", "pushed/spirals", status=1)
    state = contest.event.pulumi.run("stack", "export")
    assert "hush $" not in state  # The marshal's archive is in base64, and may spell any word.
    assert "token-1" not in state

    (roots := contest.lab.share / "datasets/by-hand").mkdir()
    write(contest.event.folder, {"datasets/by-hand/large": LARGE})
    assert "datasets/by-hand/ cannot be written" in contest.olympiad("push", status=1)
    shutil.rmtree(contest.event.folder / "datasets/by-hand")
    roots.rmdir()


def what_a_kernel_has(contest, kernel):
    eventually((contest.home(ANNA) / "spirals/solution.ipynb").exists)
    kernel.run("import hashlib, os, subprocess, time, lens; os.chdir('spirals')")
    assert kernel.run("print(open('data/train.csv').readline())") == "x,y,label"
    assert "later" not in kernel.run("print(os.listdir('/tasks'))")
    digest = "print(hashlib.sha256(open('/datasets/large', 'rb').read()).hexdigest())"
    assert kernel.run(digest) == sha256(LARGE).hexdigest()
    assert kernel.run("print(os.environ['TOKEN'], os.environ['PASSWORD'])") == f"token-1 {SECRET}"
    assert "ran lens" in kernel.run("!PYTHONPATH=. run-lens")
    refusal = kernel.run("%pip install requests-toolbelt")
    assert "This seat has no internet" in refusal
    assert "Retrying" not in refusal


def what_a_terminal_has(visit):
    name = visit.request("POST", "/api/terminals").raise_for_status().json()["name"]
    with visit.websocket(f"/terminals/websocket/{name}") as terminal:
        terminal.send(
            json.dumps(["stdin", "python -c 'import lens; lens.main()' && echo $TOKEN\r"])
        )
        shown = ""
        while "token-1" not in shown:
            shown += terminal.recv(60)
    assert "ran lens" in shown


def clone_and_push(contest, kernel, folder):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder / "anna.git"], check=True)
    serving = ("--export-all", "--enable=receive-pack", "--reuseaddr", f"--listen={VENUE_HOST}")
    with contest.doomed(*contest.inside("git", "daemon", f"--base-path={folder}", *serving)):
        clone = "print(subprocess.call(['git', 'clone', 'git://git.test/anna.git', 'handed-in']))"
        eventually(lambda: kernel.run(clone).endswith("0"))
        hand_in = (
            "cp ../solution.ipynb . && git add . && git commit -m Done && git push origin HEAD"
        )
        kernel.run(f"subprocess.run({hand_in!r}, shell=True, cwd='handed-in', check=True)")
    log = ["git", "-C", folder / "anna.git", "log", "--all", "--format=%an %ae %s"]
    assert subprocess.check_output(log, text=True) == f"{ANNA} {ANNA}@hall.localhost Done\n"


def a_correction(contest, visit, kernel):
    since, task = time.time(), contest.event.folder / "tasks/pushed/spirals"
    kernel.run("open('solution.ipynb', 'w').write('mine')")
    write(task, {"statement.md": "Corrected", "starter/solution.ipynb": '{"cells": []}'})
    (leak := contest.lab.share / "marshal/released/pushed/spirals/jury").mkdir()
    failed = checked(contest, 2)
    leak.rmdir()
    assert "behind the event folder by 2 files" in failed.pop("data")
    assert failed == {"secrecy": "it can read /tasks/pushed/spirals/jury"}

    assert "Corrected in pushed" in contest.olympiad("push", "--reason", "a typo")
    assert visit.request("GET", "/files/tasks/pushed/spirals/statement.md").text == "Corrected"
    for seat in (ANNA, BORIS):
        eventually((contest.home(seat) / "spirals/solution.corrected-1.ipynb").exists)
    assert (contest.home(ANNA) / "spirals/solution.ipynb").read_text() == "mine"
    assert eventually(lambda: contest.journal("correction", since=since))[0]["reason"] == "a typo"
