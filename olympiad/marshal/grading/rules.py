"""The rules of every graded task, with digests of its files. A push writes them to one file."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.digests import with_digests
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.pushed import TASK_SOFTWARE, TASKS, is_the_jurys
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, TaskKey, TaskRules, hash_of_files

LARGE_DATA = 1000
"""A data folder with more files than this gets a view of its own."""


def read_rules() -> dict[TaskKey, TaskRules]:
    stored = json.loads(_file().read_bytes()) if fresh.path(_file()).exists() else []
    return {rules.key: rules for rules in map(TaskRules.read, stored)}


def write_rules(rounds: Collection[str], changed: Collection[str] | None, reason: str) -> None:
    """Bring these rounds' rules in line with the manifest, after a push.

    `changed` are the folders in which the push changed a file, or None if that is not known.
    """
    before = read_rules()
    after = {key: rules for key, rules in before.items() if rules.round not in rounds}
    files = {round: _round_digests(round) for round in rounds}
    for task in (each for each in manifest.graded_tasks() if each[0] in rounds):
        given = json.loads((share.OWN / path_of(task, RULES_FILE)).read_bytes())
        new = with_digests(TaskRules.read(given), before.get(task), changed)
        old = before.get(task, new)
        is_same = replace(old, files="", reason="") == replace(new, files="", reason="")
        after[task] = replace(new, files=files[new.round], reason=old.reason if is_same else reason)
    if after != before:
        disk.write_whole({_file(): json.dumps([after[k].stored() for k in sorted(after)]).encode()})


def _round_digests(round: str) -> str:
    """The value of `TaskRules.files` for a round."""
    rest, sizes = {}, Counter[str]()
    data = defaultdict[str, dict[str, str]](dict)
    for each in (it for it in manifest.folders() if it.is_in(f"{TASKS}/{round}")):
        match each.path.split("/")[2:]:
            case [task, "data", *_] if not is_the_jurys(task):
                data[task][each.path] = each.digest
                sizes[task] += each.length
            case [_, name, *_] if name == TASK_SOFTWARE:
                continue  # It has a view of its own.
            case _:
                rest[each.path] = each.digest
    large = ""
    for task, digests in sorted(data.items()):
        if sizes[task] > LARGE_DATA:
            large += f"/{task}/{hash_of_files(digests)[:16]}"
        rest |= {task: "apart"} if sizes[task] > LARGE_DATA else digests
    return hash_of_files(rest)[:16] + large


def _file() -> Path:
    """The path of the rules' file. It lies among the tasks, so that the second copy has it."""
    return share.OWN / TASKS / ".grading.json"
