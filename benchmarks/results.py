"""How long `olympiad results` takes with no cluster, from a sheet and from collections.

usage: .venv/bin/python -m benchmarks.results [PEOPLE...]

The contest is that of `contest_size`: two rounds of three tasks, each handed in 60 times by
everyone. The collections have its journal and no work. The figures are the CPU seconds of the whole
command, which need no quiet machine, and its peak memory.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.contest_size import NOW, STARTS, TASKS, hall, in_a_new_process, story
from olympiad.deploy.downloads.bundle import checksum
from olympiad.marshal.journal.journal_file import Journal
from olympiad.staff.collect.manifest import JOURNAL, MANIFEST, SUMS, Entrant, Manifest

RULES = {"decimals": 4, "medals": {"gold": "1/12", "silver": "1/4", "bronze": "1/2"}}


def write_event(root: Path, people: int) -> None:
    (root / "Pulumi.final.yaml").write_text(json.dumps({"config": {"olympiad:results": RULES}}))
    for rules in TASKS:
        (folder := root / "tasks" / rules.round / rules.name).mkdir(parents=True)
        (folder / "task.yaml").write_text("{baseline: 0, target: 0.9, relative: true}")
    luck, lines = Random(0), [",".join(["seat", "name", *("/".join(it.key) for it in TASKS)])]
    for seat in range(1, people + 1):
        lines.append(",".join([str(seat), f"Person {seat}", *(str(luck.random()) for _ in TASKS)]))
    (root / "scores.csv").write_text("\n".join(lines))


def write_collections(root: Path, people: int) -> None:
    recorded = (
        {"id": "/".join(it.key), "at": STARTS[it.round], "kind": "task rules", "round": it.round}
        | {"task": it.name, "rules": it.stored()}
        for it in TASKS
    )
    Journal(root / JOURNAL).add([*story(state := hall(people)), *recorded])
    places = state.spec.places.items()
    entrants = {seat: Entrant(name=f"Person {seat}", home=it.home) for seat, it in places}
    for round in STARTS:
        (folder := root / round).mkdir()
        shutil.copy(root / JOURNAL, folder)
        about = {"event": "Final", "timezone": "UTC", "collected": NOW + 86400, "anonymous": False}
        manifest = Manifest(round=round, entrants=entrants, **about)
        (folder / MANIFEST).write_text(manifest.model_dump_json())
        sums = (f"{checksum(folder / name)}  {name}\n" for name in (JOURNAL, MANIFEST))
        (folder / SUMS).write_text("".join(sums))


def cost(root: Path, *options: object) -> str:
    command = sys.executable, "-m", "olympiad", "results", root / "out", "-C", root, *options
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the results are not final")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 2**10:.0f} MiB"


if __name__ == "__main__":
    print(f"{'People':>6}{'--scores':>20}{'--from':>20}")
    for people in [*map(int, sys.argv[1:])] or [5, 66, 462]:
        with TemporaryDirectory() as name:
            write_event(root := Path(name), people)
            in_a_new_process(write_collections, name, people)
            sheet = cost(root, "--scores", root / "scores.csv")
            collections = cost(root, "--from", *(root / round for round in STARTS))
            print(f"{people:6}{sheet:>20}{collections:>20}", flush=True)
