#!/usr/bin/env python
"""Hand in a task. With no task, list your hand-ins and their scores."""

import argparse
import json
import os
import shlex
import sys
import time
import urllib.request
import uuid
from pathlib import Path
from typing import Any

PENDING = "waiting", "running"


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
    except OSError:
        sys.exit("No answer came. `submit` alone shows what has been handed in.")
    if "waiting" in told and how.get("hurry") and not told.get("inDoubt"):
        print(told["waiting"], flush=True)
        return ask(task, id=how["id"])
    if trouble := told.get("refusal") or told.get("waiting"):
        sys.exit(trouble)
    return told


def time_of(attempt: Any) -> str:
    return time.strftime("%H:%M:%S", time.localtime(attempt["at"]))


def result_of(made: Any) -> str:
    error = made["error"] and made["error"] + f" in code cell {made['cell']}" * bool(made["cell"])
    verdict = "ended without an error" if made["verdict"] == "ran" else made["verdict"]
    if made.get("undecided"):
        return f"{verdict} for a full GPU slice; on a smaller one: {error or made['undecided']}"
    said = ": ".join(filter(None, (verdict, made["live"], error, made["message"])))
    return f"{said} (on a smaller GPU slice)" if made["on_extra"] else said


def show_parts(made: Any) -> None:
    for part in made["parts"]:
        why = part["live"] if part["invalid"] is None else part["invalid"] or "invalid"
        worth = "      {name}: {points:g} of {most:g}".format(**part)
        print(f"{worth} ({why})" if why else worth)


def show(task: Any) -> None:
    print(f"{task['name']} ({', '.join(task['files'])}); attempts left: {task['left']}")
    for each in task["attempts"]:
        mark = "  <- counts" * (each["number"] == task["counts"])
        print(f"{each['number']:4}  {time_of(each)}  {each['sha256'][:8]}  {result_of(each)}{mark}")
        show_parts(each)
        if each["public"]:
            print(f"      on the public data: {result_of(each['public'])}")
    for each in task["declined"]:
        print(f"   -  {time_of(each)}  {each['refusal']}")
    if trial := task["trial"]:
        print(f"  trial {trial['number']} at {time_of(trial)}: {result_of(trial)}")
    if trial or any(each["public"] for each in task["attempts"]):
        print(f"  `submit --log {shlex.quote(task['name'])}` shows the latest error and log.")


def task_called(name: str, **how: Any) -> Any:
    tasks = {each["name"]: each for each in ask("", **how)["tasks"]}
    return tasks.get(name) or sys.exit(
        f"There is no such task. The tasks are: {', '.join(tasks) or '-'}"
    )


def show_log(name: str, *, trial: bool = False) -> None:
    """Print the latest run on the public data in full. Exits with 1 if that run failed."""
    task = task_called(name, log=name, trial=trial)
    if not (run := task.get("latest")):
        sys.exit(
            "Nothing of yours has been run on the public data. `submit --trial TASK` does that."
        )
    for text in filter(None, (run["log"], run["detail"])):
        print(text.rstrip("\n"))
    took = "" if run["seconds"] is None else f", after {run['seconds']:g} s"
    kind = "Trial" if run["is_trial"] else "No."
    print(f"{kind} {run['number']} on the public data{took}: {result_of(run)}")
    show_parts(run)
    sys.exit(run["verdict"] not in ("scored", "ran", *PENDING))


def try_out(name: str) -> None:
    number = ask(name, id=uuid.uuid4().hex, trial=True)["number"]
    print(f"Trial {number} of {name} is queued. It is not a hand-in, and uses no attempt.")
    print("Waiting for it. Ctrl-C stops the waiting, and not the trial.", flush=True)
    while (trial := task_called(name)["trial"]) and trial["number"] == number:
        if trial["verdict"] not in PENDING:
            show_log(name, trial=True)
        time.sleep(2)
    sys.exit("A later trial has taken its place.")


def hand_in(name: str) -> None:
    receipt = ask(name, id=uuid.uuid4().hex, hurry=True)
    print(f"Received {name} as no. {receipt['number']} at {time_of(receipt)}.")
    print(f"Its hash is {receipt['sha256']}\n`submit` alone shows its score.")


if __name__ == "__main__":
    # No abbreviations, and no unknown options: a mistyped --trial must not use an attempt.
    parser = argparse.ArgumentParser("submit", description=__doc__, allow_abbrev=False)
    parser.add_argument("task", nargs="?", metavar="TASK", help="its name, or . in its folder")
    choice = parser.add_mutually_exclusive_group()
    for flag, action, words in (
        ("--trial", try_out, "grade it on the public data, which uses no attempt and never counts"),
        ("--log", show_log, "show the whole error and log of its latest run on the public data"),
    ):
        choice.add_argument(flag, dest="do", action="store_const", const=action, help=words)
    given = parser.parse_args()
    if given.task:
        try:
            (given.do or hand_in)(Path(given.task).resolve().name or given.task)
        except KeyboardInterrupt:
            sys.exit("\n`submit` alone shows how it went.")
    elif given.do:
        parser.error("name the task")
    else:
        for task in ask("")["tasks"] or sys.exit("There is nothing to hand in just now."):
            show(task)
