"""The digests of what a task's results depend on, from the manifest.

A correction regrades exactly the results whose digest it changes. A corrected statement, starter or
reference solution changes none. An option is a part of a digest only while it is used, so a task
without options has the same digests in every release.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.model.data_sets import (
    DATA,
    PUBLIC_FOLDER,
    SEATS_DRIVER,
    SOLUTIONS,
    TWO_SETS,
    DataSet,
    data_files,
    jury_files,
)
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASK_SOFTWARE
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, Digests, TaskRules, hash_of_files

_Sums = dict[str, str]


def with_digests(
    rules: TaskRules, old: TaskRules | None, changed: Collection[str] | None
) -> TaskRules:
    """Add the digests. Those whose files did not change are taken from the old rules.

    `changed` are the folders in which a push changed a file, or None if that is not known.
    """
    task = _Task(rules, old, changed)
    if old and not task.has_changed(DATA, JURY_FOLDER, PUBLIC_FOLDER, TASK_SOFTWARE):
        return replace(
            rules, data=old.data, scorer=old.scorer, software=old.software, sets=old.sets
        )
    hidden = [task.digests(each) for each in rules.hidden_sets]
    rules = replace(rules, software=task.software)
    sets = (*hidden, task.digests(DataSet.PUBLIC)) if rules.has_options else ()
    data = _mixed(hidden[0].data, final=[it.data for it in hidden[1:]])
    scorer = _mixed(hidden[0].scorer, final=[it.scorer for it in hidden[1:]])
    return replace(rules, data=data, scorer=scorer, sets=sets)


class _Task:
    def __init__(
        self, rules: TaskRules, old: TaskRules | None, changed: Collection[str] | None
    ) -> None:
        self._rules, self._old, self._changed = rules, old, changed
        self._place = path_of(rules.key)

    @cached_property
    def software(self) -> str:
        place = f"{self._place}/{TASK_SOFTWARE}"
        sums = {
            it.path.removeprefix(place): it.digest for it in manifest.folders() if it.is_in(place)
        }
        return hash_of_files(sums)[:16] if sums else ""

    def has_changed(self, *folders: str) -> bool:
        starts = tuple(f"{self._place}/{name}/" for name in folders)
        return self._changed is None or any(f"{it}/".startswith(starts) for it in self._changed)

    def digests(self, data_set: DataSet) -> Digests:
        rules, program = self._rules, self._program(data_set)
        if rules.is_run:
            inputs = self._old_inputs(data_set) or _hash(self._inputs(data_set))
        else:  # Nothing is run, so the score depends directly on the data.
            inputs = _hash(files := self._inputs(data_set))
            program |= files
        scorer = _mixed(
            _hash(program),
            software=self.software,
            parts=sorted(part.name for part in rules.parts),
            gpu=rules.scorer_gpu,
            seconds=rules.scorer_seconds,
            allow=rules.scorer_allow,
            outputs=rules.outputs,
            data_name=rules.data_name != DATA and rules.data_name,
        )
        data = _mixed(
            inputs,
            software=self.software,
            judge=rules.has_a_judge and scorer,
            driver=rules.has_a_driver and self._sums(PUBLIC_FOLDER).get(SEATS_DRIVER),
            no_gpu=not rules.gpu,
            call_seconds=rules.call_seconds,
            outputs=rules.outputs,
            output_size=rules.output_size != TaskRules.output_size and rules.output_size,
            data_name=rules.data_name != DATA and rules.data_name,
        )
        return Digests(data_set, data, scorer, inputs)

    def _old_inputs(self, data_set: DataSet) -> str | None:
        """The old digest of a set's data, if it still holds. That spares reading a million sums."""
        old, rules = self._old, self._rules
        if not old or (_how(old), old.replace) != (_how(rules), rules.replace):
            return None
        had_it = data_set in {*old.hidden_sets, *(each.data_set for each in old.sets)}
        is_same = had_it and not self.has_changed(DATA, data_set.overlay or DATA)
        return old.digests(data_set).inputs if is_same else None

    def _inputs(self, data_set: DataSet) -> _Sums:
        rules, sums = self._rules, self._sums(DATA, data_set.overlay or DATA)
        if data_set is DataSet.HIDDEN and not rules.replace:
            return self._in_the_round(sums) | _how(rules)
        files = data_files(data_set, rules.replace, sums)
        return {f"{DATA}/{name}": sums[path] for name, path in files.items()} | _how(rules)

    def _program(self, data_set: DataSet) -> _Sums:
        """The files of the set's scorer or judge, with its answers."""
        if data_set is DataSet.PUBLIC:
            return self._sums(PUBLIC_FOLDER)
        data = (f"{each.folder}/{DATA}" for each in self._rules.hidden_sets)
        sums = self._sums(JURY_FOLDER, but=(*data, SOLUTIONS))
        if data_set not in TWO_SETS:
            return self._in_the_round(sums)
        return {name: sums[path] for name, path in jury_files(data_set, sums).items()}

    def _sums(self, *folders: str, but: tuple[str, ...] = ()) -> _Sums:
        """The hashes of the files in these folders of the task, by their paths in the task."""
        places, others = ([f"{self._place}/{name}" for name in each] for each in (folders, but))
        return {
            inside: file.sha256
            for each in manifest.folders()
            if each.is_in(*places) and not each.is_in(*others)
            for path, file in each.files().items()
            if (inside := path[len(self._place) + 1 :]) != RULES_FILE
        }

    def _in_the_round(self, sums: _Sums) -> _Sums:
        """The same hashes, with the task's name before each path.

        It empties `sums` as it goes, to save memory.
        """
        named = {}
        while sums:
            path, sha256 = sums.popitem()
            named[f"{self._rules.name}/{path}"] = sha256
        return named


def _how(rules: TaskRules) -> _Sums:
    return {"": repr((rules.run, rules.output, rules.seconds))}


def _hash(sums: _Sums) -> str:
    return hash_of_files(sums)[:16]


def _mixed(digest: str, **options: object) -> str:
    """Combine a digest with those of a task's options that are set.

    With none set it is returned unchanged, so a new kind of option regrades no task that does not
    use it.
    """
    used = {name: repr(value) for name, value in options.items() if value}
    return _hash({"": digest} | used) if used else digest
