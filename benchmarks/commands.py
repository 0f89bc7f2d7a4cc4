"""How soon the commands that need no cluster answer.

usage: .venv/bin/python -m benchmarks.commands
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

SEATS, RUNS = 1000, 9
CONFIG = {
    "event": {"name": "Benchmark", "domain": "hall.example.org"},
    "cluster": {"rke2": {"servers": "server"}},
    "pools": {
        "a100": {
            "hosts": "gpu[1:43]",
            "cpu": 256,
            "memory": "2Ti",
            "gpu": {"model": "A100-80GB", "count": 8, "mig": "2g.20gb"},
        }
    },
    "seats": {"roster": "roster.csv", "cpu": 8, "memory": "64Gi"},
    "storage": {"nfs": {"host": "nfs", "path": "/srv/olympiad"}},
}


def seconds(folder: Path, *arguments: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "olympiad", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "Pulumi.x.yaml").write_text(json.dumps({"config": CONFIG}))
        people = (f"Person {number},team {number // 4}\n" for number in range(SEATS))
        (folder / "roster.csv").write_text("name,group\n" + "".join(people))
        for arguments in (["--help"], ["plan"], ["plan", "--json"]):
            taken = median(seconds(folder, *arguments) for _ in range(RUNS))
            print(f"olympiad {' '.join(arguments):14} {taken:.2f} s")
