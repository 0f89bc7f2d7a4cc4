"""The rules of every graded task, with digests of its files. A push writes them to one file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks.model.pushed import TASKS, Pushed
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, TaskKey, TaskRules, hash_of_files


def read_rules() -> dict[TaskKey, TaskRules]:
    stored = json.loads(_file().read_bytes()) if fresh.path(_file()).exists() else []
    return {rules.key: rules for rules in map(TaskRules.read, stored)}


def write_rules(pushed: Mapping[str, Pushed], reason: str) -> None:
    """After a push. `pushed` are all the files that the share has by one."""
    rounds: dict[str, dict[str, str]] = {}
    for path, file in pushed.items():
        if path.startswith(f"{TASKS}/"):
            _, round, rest = path.split("/", 2)
            rounds.setdefault(round, {})[rest] = file.sha256
    before, after = read_rules(), {}
    for round, sums in sorted(rounds.items()):
        for path in sorted(each for each in sums if each.partition("/")[2] == RULES_FILE):
            given = json.loads((share.OWN / TASKS / round / path).read_bytes())
            new = _with_digests(TaskRules.read(given), sums)
            old = before.get(new.key, new)
            is_same = replace(old, files="", reason="") == replace(new, files="", reason="")
            after[new.key] = replace(new, reason=old.reason if is_same else reason)
    if after != before:
        disk.write_whole({_file(): json.dumps([*map(asdict, after.values())]).encode()})


def _with_digests(rules: TaskRules, sums: Mapping[str, str]) -> TaskRules:
    """A corrected statement or starter changes no result. Nor does a new reference solution."""

    def under(*folders: str) -> dict[str, str]:
        starts = tuple(f"{rules.name}/{folder}" for folder in folders)
        return {path: sha256 for path, sha256 in sums.items() if path.startswith(starts)}

    data = under("data/", "jury/data/")
    idle = under("jury/data/", "jury/solutions/", RULES_FILE)
    scorer = {path: each for path, each in under("jury/").items() if path not in idle}
    how = {"": repr((rules.run, rules.output, rules.seconds))}
    return replace(
        rules,
        data=hash_of_files(data | how)[:16],
        scorer=hash_of_files(scorer | ({} if rules.run else data | how))[:16],
        files=hash_of_files(sums)[:16],
    )


def _file() -> Path:
    """Among the tasks, so that the second copy has it."""
    return share.OWN / TASKS / ".grading.json"
