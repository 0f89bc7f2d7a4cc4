#!/usr/bin/env python
"""usage: submit TASK    hand in that task; `submit .` in its folder does too
submit         list your hand-ins and their scores"""

import json
import os
import sys
import time
import urllib.request
import uuid
from pathlib import Path
from typing import Any


def ask(task: str, **how: Any) -> Any:
    token = (Path(os.environ["SEAT_LOGIN"]) / "token").read_text()
    request = urllib.request.Request(
        f"http://127.0.0.1:{os.environ['JUPYTER_PORT']}/olympiad/submit",
        json.dumps({"task": task, **how}).encode(),
        {"Authorization": f"token {token}"},
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            told = json.load(answer)
    except (OSError, KeyboardInterrupt):
        sys.exit("No receipt came. `submit` alone shows whether it was handed in.")
    if "waiting" in told and how.get("hurry") and not told.get("inDoubt"):
        print(told["waiting"], flush=True)
        return ask(task, id=how["id"])
    if trouble := told.get("refusal") or told.get("waiting"):
        sys.exit(trouble)
    return told


def time_of(attempt: Any) -> str:
    return time.strftime("%H:%M:%S", time.localtime(attempt["at"]))


def show(task: Any) -> None:
    print(f"{task['name']} ({', '.join(task['files'])}); attempts left: {task['left']}")
    for each in task["attempts"]:
        error = each["error"] and each["error"] + f" in code cell {each['cell']}" * bool(
            each["cell"]
        )
        said = (each["verdict"], each["live"], error, each["message"])
        mark = "  <- counts" * (each["number"] == task["counts"])
        start = f"{each['number']:4}  {time_of(each)}  {each['sha256'][:8]}"
        print(f"{start}  {': '.join(filter(None, said))}{mark}")
    for each in task["declined"]:
        print(f"   -  {time_of(each)}  {each['refusal']}")


if __name__ == "__main__":
    if len(sys.argv) > 2 or sys.argv[-1] in ("-h", "--help"):
        sys.exit(__doc__)
    if len(sys.argv) == 2:
        name = Path(sys.argv[1]).resolve().name
        receipt = ask(name or sys.argv[1], id=uuid.uuid4().hex, hurry=True)
        print(f"Received {name} as no. {receipt['number']} at {time_of(receipt)}.")
        print(f"Its hash is {receipt['sha256']}\n`submit` alone shows its score.")
    else:
        for task in ask("")["tasks"] or sys.exit("There is nothing to hand in just now."):
            show(task)
