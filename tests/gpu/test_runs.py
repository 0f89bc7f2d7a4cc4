"""Hand-ins that use the card, run by the program that a grading pod runs."""

import json

import pytest

from tests.gpu.card import HOLD

pytestmark = pytest.mark.gpu

TORCH = "import torch\nfree, total = torch.cuda.mem_get_info()\n"
BYTES = "torch.empty({}, dtype=torch.uint8, device='cuda')"


@pytest.fixture
def run(card, tmp_path):
    """Run a script, and return the report. The card's memory must be free afterwards."""

    def run(script, seconds=90):
        for folder in ("home", "dev", "run/record", "run/hand-in", "tasks/day/one/starter"):
            (tmp_path / folder).mkdir(parents=True)
        (tmp_path / "environment").write_text("{}")
        (tmp_path / "run/hand-in/a.py").write_text(script)
        order = {"round": "day", "task": "one", "run": "a.py", "output": "out", "seconds": seconds}
        pod = {"SEAT_MOUNTS": tmp_path, "SEAT_LOGIN": tmp_path, "SEAT_HOME": tmp_path / "home"}
        with card.freed_afterwards():
            code = f"import run_hand_in; run_hand_in.main({order})"
            card.run(code, **{name: str(path) for name, path in pod.items()})
        print(log := (tmp_path / "run/record/log.txt").read_text())
        return json.loads((tmp_path / "dev/termination-log").read_text()) | {"log": log}

    return run


def test_a_run_that_times_out_lets_go_of_the_card(run):
    report = run(f"{HOLD}\nimport time; print('holding'); time.sleep(300)", seconds=5)
    assert (report["verdict"], report["log"].strip()) == ("timed out", "holding")


@pytest.mark.usefixtures("_torch")
@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (f"most = {BYTES.format('free * 3 // 4')}", "ran"),
        (BYTES.format("total * 2"), "out of memory"),
        (f"kept = [{BYTES.format('total // 20')} for _ in range(21)]", "out of memory"),
        ("torch.ones(3, device='cuda')[torch.tensor([9], device='cuda')].item()", "error"),
    ],
    ids=["most of the card", "too much at once", "too much bit by bit", "another error of CUDA's"],
)
def test_pytorch_is_out_of_memory_only_when_the_card_is_full(run, code, verdict):
    assert run(TORCH + code)["verdict"] == verdict
