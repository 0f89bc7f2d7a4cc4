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

words: dict[str, str] = {}
"""The texts in the seat's language, which is that of its page."""


def word(text: str, /, **blanks: Any) -> str:
    return words.get(text, text).format(**blanks)


def call(given: dict[str, Any] | None) -> Any:
    token = (Path(os.environ["SEAT_LOGIN"]) / "token").read_text()
    request = urllib.request.Request(
        f"http://127.0.0.1:{os.environ['JUPYTER_PORT']}/olympiad/submit",
        json.dumps(given).encode() if given else None,
        {"Authorization": f"token {token}"},
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)
    except OSError:
        sys.exit(words.get("submit no answer", "No answer came from the seat's server."))


def ask(task: str, **how: Any) -> Any:
    told = call({"task": task, **how})
    if "waiting" in told and how.get("hurry") and not told.get("inDoubt"):
        print(told["waiting"], flush=True)
        return ask(task, id=how["id"])
    if trouble := told.get("refusal") or told.get("waiting"):
        sys.exit(trouble)
    return told


def time_of(attempt: Any) -> str:
    return time.strftime("%H:%M:%S", time.localtime(attempt["at"]))


def midway(text: str) -> str:
    """A text of the panel's, as it is written in the middle of a line."""
    return text[:1].lower() + text[1:]


def result_of(made: Any) -> str:
    cell = made["cell"] and word("in cell", cell=made["cell"])
    error = made["error"] and " ".join(filter(None, (made["error"], cell)))
    verdict = midway(word(f"verdict {made['verdict']}"))
    if undecided := made.get("undecided"):
        how = error or midway(word(f"verdict {undecided}"))
        return word("submit undecided", verdict=verdict, how=how)
    said = ": ".join(filter(None, (verdict, made["live"], error, made["message"])))
    return word("submit on extra", result=said) if made["on_extra"] else said


def show_parts(made: Any) -> None:
    for part in made["parts"]:
        invalid = part["invalid"] or midway(word("verdict invalid output"))
        why = part["live"] if part["invalid"] is None else invalid
        figures = {each: f"{part[each]:g}" for each in ("points", "most")}
        worth = f"      {word('part', name=part['name'], **figures)}"
        print(f"{worth} ({why})" if why else worth)


def show(task: Any) -> None:
    print(word("submit task", name=task["name"], files=", ".join(task["files"]), left=task["left"]))
    counts = word("may count" if len(task["finalists"]) > 1 else "counts")
    for each in task["attempts"]:
        mark = f"  <- {counts}" * (each["number"] in task["finalists"])
        print(f"{each['number']:4}  {time_of(each)}  {each['sha256'][:8]}  {result_of(each)}{mark}")
        show_parts(each)
        if each["public"]:
            print("     ", midway(word("on public data", result=result_of(each["public"]))))
    for each in task["declined"]:
        print(f"   -  {time_of(each)}  {each['refusal']}")
    if task["best_live"]:
        print(" ", midway(word("best so far", best=task["best_live"])))
    if trial := task["trial"]:
        about = {"number": trial["number"], "time": time_of(trial), "result": result_of(trial)}
        print(" ", word("submit trial", **about))
    if trial or any(each["public"] for each in task["attempts"]):
        print(" ", word("submit see log", command=f"submit --log {shlex.quote(task['name'])}"))


def task_called(name: str, **how: Any) -> Any:
    tasks = {each["name"]: each for each in ask("", **how)["tasks"]}
    return tasks.get(name) or sys.exit(word("submit unknown", names=", ".join(tasks) or "-"))


def show_log(name: str, *, trial: bool = False) -> None:
    """Print the latest run on the public data in full. Exits with 1 if that run failed."""
    task = task_called(name, log=name, trial=trial)
    if not (run := task.get("latest")):
        sys.exit(word("submit no log"))
    for text in filter(None, (run["log"], run["detail"])):
        print(text.rstrip("\n"))
    took = "" if run["seconds"] is None else word("submit took", seconds=f"{run['seconds']:g}")
    kind = "trial" if run["is_trial"] else "run"
    print(word(f"submit {kind} ended", number=run["number"], took=took, result=result_of(run)))
    show_parts(run)
    if run["is_unjudged"]:
        print(word("not judged"))
    sys.exit(run["verdict"] not in ("scored", "ran", *PENDING))


def try_out(name: str) -> None:
    number = ask(name, id=uuid.uuid4().hex, trial=True)["number"]
    print(word("submit queued", number=number, name=name), flush=True)
    while (trial := task_called(name)["trial"]) and trial["number"] == number:
        if trial["verdict"] not in PENDING:
            show_log(name, trial=True)
        time.sleep(2)
    sys.exit(word("submit later trial"))


def hand_in(name: str) -> None:
    receipt = ask(name, id=uuid.uuid4().hex, hurry=True)
    about = {"number": receipt["number"], "time": time_of(receipt), "hash": receipt["sha256"]}
    print(word("submit received", name=name, **about))
    if receipt["copies"]:
        print(word("receipt without", copies=", ".join(receipt["copies"])))


if __name__ == "__main__":
    words |= call(None)
    # No abbreviations, and no unknown options: a mistyped --trial must not use an attempt.
    parser = argparse.ArgumentParser(
        "submit", description=word("submit about"), allow_abbrev=False, add_help=False
    )
    parser.add_argument("task", nargs="?", metavar="TASK", help=word("submit help task"))
    parser.add_argument("-h", "--help", action="help", help=word("submit help"))
    choice = parser.add_mutually_exclusive_group()
    for flag, action in (("trial", try_out), ("log", show_log)):
        about = word(f"submit help {flag}")
        choice.add_argument(f"--{flag}", dest="do", action="store_const", const=action, help=about)
    given = parser.parse_args()
    if given.task:
        try:
            (given.do or hand_in)(Path(given.task).resolve().name or given.task)
        except KeyboardInterrupt:
            sys.exit(f"\n{word('submit stopped')}")
    elif given.do:
        parser.error(word("submit name the task"))
    else:
        for task in ask("")["tasks"] or sys.exit(word("submit nothing")):
            show(task)
