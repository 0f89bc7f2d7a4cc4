"""The rules of every graded task, with digests of its files. A push writes them to one file."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path

from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS, is_the_jurys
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
        new = _with_digests(TaskRules.read(given), before.get(task), changed)
        old = before.get(task, new)
        is_same = replace(old, files="", reason="") == replace(new, files="", reason="")
        after[task] = replace(new, files=files[new.round], reason=old.reason if is_same else reason)
    if after != before:
        disk.write_whole({_file(): json.dumps([asdict(after[k]) for k in sorted(after)]).encode()})


def _with_digests(
    rules: TaskRules, old: TaskRules | None, changed: Collection[str] | None
) -> TaskRules:
    """Add `data` and `scorer`. A digest whose files did not change is taken from the old rules.

    A corrected statement or starter changes neither digest, and nor does a reference solution.
    """
    round, task = f"{TASKS}/{rules.round}", path_of(rules.key)

    def sums(folders: tuple[str, ...], but: tuple[str, ...] = ()) -> dict[str, str]:
        places, others = ([f"{task}/{name}" for name in each] for each in (folders, but))
        return {
            path[len(round) + 1 :]: file.sha256
            for each in manifest.folders()
            if each.is_in(*places) and not each.is_in(*others)
            for path, file in each.files().items()
            if path != f"{task}/{RULES_FILE}"
        }

    def has_changed(*folders: str) -> bool:
        starts = tuple(f"{task}/{name}/" for name in folders)
        return changed is None or any(f"{each}/".startswith(starts) for each in changed)

    def how(rules: TaskRules) -> dict[str, str]:
        return {"": repr((rules.run, rules.output, rules.seconds))}

    if old and not has_changed("data", JURY_FOLDER):
        return replace(rules, data=old.data, scorer=old.scorer)
    inputs, scorer = ("data", "jury/data"), sums((JURY_FOLDER,), ("jury/data", "jury/solutions"))
    if old and rules.run and how(old) == how(rules) and not has_changed(*inputs):
        return replace(rules, data=old.data, scorer=hash_of_files(scorer)[:16])
    (data := sums(inputs)).update(how(rules))
    scorer |= {} if rules.run else data
    return replace(rules, data=hash_of_files(data)[:16], scorer=hash_of_files(scorer)[:16])


def _round_digests(round: str) -> str:
    """The value of `TaskRules.files` for a round."""
    rest, sizes = {}, Counter[str]()
    data = defaultdict[str, dict[str, str]](dict)
    for each in (it for it in manifest.folders() if it.is_in(f"{TASKS}/{round}")):
        match each.path.split("/")[2:]:
            case [task, "data", *_] if not is_the_jurys(task):
                data[task][each.path] = each.digest
                sizes[task] += each.length
            case _:
                rest[each.path] = each.digest
    large = ""
    for task, digests in sorted(data.items()):
        if sizes[task] > LARGE_DATA:
            large += f"/{task}/{hash_of_files(digests)[:16]}"
        rest |= {task: "apart"} if sizes[task] > LARGE_DATA else digests
    return hash_of_files(rest)[:16] + large


def _file() -> Path:
    """The file lies among the tasks, so that the second copy has it."""
    return share.OWN / TASKS / ".grading.json"
