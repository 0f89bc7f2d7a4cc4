"""How a task is handed in, run and scored: its `task.yaml`, as the cluster is told it. Pure."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from fnmatch import fnmatchcase
from itertools import dropwhile
from typing import Any

from olympiad.marshal.hall.model.hall_spec import from_json
from olympiad.marshal.tasks.model.data_sets import DATA, DRIVER, TWO_SETS, DataSet

SETTINGS = "task.yaml"
RULES_FILE = "jury/.task.json"
"""A task's rules as JSON, in its folder on the share. The steward cannot read YAML."""
SEATS_RULES_FILE = ".task.json"
"""The same for seats. A task has it only if it uses one of the optional rules."""
MOST_ATTEMPTS, MOST_FILES = 100, 1000
TaskKey = tuple[str, str]
"""A round and a task's name."""
CHOSEN, BEST, LAST = "chosen", "best", "last"
"""The values of `TaskRules.counts`."""
AUTOMATIC, HAND = "automatic", "hand"
"""The values of `TaskRules.marking`."""
USUAL_POINTS = 100
_SCORER_GRACE = 180


@dataclass(frozen=True)
class Part:
    """A subtask, or one of several metrics."""

    name: str
    points: float
    better: str = "higher"
    baseline: float | None = None
    target: float | None = None

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1


@dataclass(frozen=True)
class Digests:
    """What the results on one set of data depend on. A result stands while its digest does."""

    data_set: DataSet
    data: str
    """All that a run's result depends on. In a judged task that includes the judge."""
    scorer: str
    """All that a score depends on, other than the run."""
    inputs: str
    """The files of the set's data folder. A corrected judge leaves this as it is."""


@dataclass(frozen=True)
class TaskRules:
    round: str
    name: str
    title: str = ""
    submit: tuple[str, ...] = ()
    run: str = ""
    """The notebook or script to run. It is empty if a hand-in is scored as it is."""
    output: str = ""
    """The file that is scored, if that is a single one."""
    seconds: float = 600
    attempts: int = MOST_ATTEMPTS
    size: int = 100 * 2**20
    better: str = "higher"
    baseline: float | None = None
    target: float | None = None

    data: str = ""
    """A digest of all that the runs on hidden data depend on. The steward adds every digest."""
    scorer: str = ""
    """A digest of all that their scores depend on."""
    files: str = ""
    """Digests of the round's files, which name the views of them that a Job mounts.

    Each task with a large data folder adds `/<task>/<digest of its data>` to the digest of the
    rest, so that a change to the rest leaves the view of that data as it is.
    """
    reason: str = ""
    """The reason that was given for the last push that changed these rules."""

    # The fields from here on are the options. `stored` leaves out those that have their default.
    data_name: str = DATA
    """The name of the link to the data in `~/<task>/`. In `/tasks` the folder is always `data`."""
    replace: tuple[str, ...] = ()
    """The folders of `data/` that hidden data replaces whole."""
    merge: tuple[str, ...] = ()
    """The folders of `data/` that hidden data adds to."""
    outputs: tuple[str, ...] = ()
    """Names and patterns in place of `output`. The scorer gets a folder with all that they fit."""
    output_size: int = 256 * 2**20
    """The most bytes of all outputs together."""
    parts: tuple[Part, ...] = ()
    points: float | None = None
    """What the task is worth, if `task.yaml` says. Its parts share that, in proportion."""
    relative: bool = False
    """Whether the target, and that of each part, rises to the best contestant's score."""
    counts: str = CHOSEN
    """Which of a contestant's hand-ins counts."""
    choose: int = 1
    """How many hand-ins a contestant may choose. The best of those counts."""
    marking: str = AUTOMATIC
    gpu: bool = True
    """Whether a run gets the GPU."""
    call_seconds: float | None = None
    """The limit on each call that a judge makes."""
    scorer_gpu: bool = False
    scorer_seconds: float | None = None
    scorer_allow: tuple[str, ...] = ()
    """The name of a destination that the scorer may reach."""
    models: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """Requirements, if `task.yaml` lists them itself."""
    requirements: str = ""
    """The path in the task of a requirements file, if `task.yaml` names one."""
    software: str = ""
    """A digest of the task's own packages and models, or empty if it has none."""
    has_a_judge: bool = False
    has_a_driver: bool = False
    has_two_sets: bool = False
    public_program: str = ""
    """`judge.py` or `score.py`, if the task's `public/` has one that can grade it."""
    sets: tuple[Digests, ...] = ()
    """The digests of each set of data. Read them with `digests`."""

    @property
    def is_run(self) -> bool:
        """Whether grading executes anything of the contestant's."""
        return bool(self.run) or self.has_a_judge or self.has_a_driver

    @property
    def is_marked_by_hand(self) -> bool:
        """Whether the jury enters the marks. Nothing is then run or scored."""
        return self.marking == HAND

    @property
    def is_ranked(self) -> bool:
        """Whether the task is in the results. One that is marked by hand may be done on paper."""
        return bool(self.submit) or self.is_marked_by_hand

    @property
    def hidden_sets(self) -> tuple[DataSet, ...]:
        return TWO_SETS if self.has_two_sets else (DataSet.HIDDEN,)

    @property
    def live_set(self) -> DataSet:
        """The set whose outcome a contestant sees."""
        return self.hidden_sets[0]

    @property
    def final_set(self) -> DataSet:
        """The set that ranks."""
        return self.hidden_sets[-1]

    @property
    def every_output(self) -> tuple[str, ...]:
        return (self.output,) if self.output else self.outputs

    @property
    def scorer_limit(self) -> float:
        """The seconds that a scorer may take, or a judge apart from the contestant's time."""
        return self.scorer_seconds or self.seconds + _SCORER_GRACE

    def digests(self, data_set: DataSet) -> Digests:
        """The digests of one set.

        A task that stores none for it has them made from `data` and `scorer`.
        """
        if found := next((each for each in self.sets if each.data_set == data_set), None):
            return found
        if data_set is DataSet.PUBLIC:
            data = hash_of_files({data_set: self.data})[:16]
            return Digests(data_set, data, data, data)
        return Digests(data_set, self.data, self.scorer, self.data)

    @property
    def key(self) -> TaskKey:
        return self.round, self.name

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1

    @property
    def large_data(self) -> dict[str, str]:
        """The digest of each large data folder of the round, by its task's name."""
        parts = self.files.split("/")
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    def select(self, paths: Iterable[str]) -> list[str]:
        """Those paths of a task's folder that a hand-in holds. A folder stands for all in it."""
        return sorted(
            path
            for path in paths
            if not path.startswith(f"{self.data_name}/")
            and not (self.has_a_driver and path == DRIVER)
            and any(matches(path, each) or matches(path, f"{each}/*") for each in self.submit)
        )

    def missing(self, selected: Iterable[str]) -> list[str]:
        """The files that a hand-in must hold and does not.

        A pattern like `src/*.py` may match no file, as long as the hand-in is not empty.
        """
        have = {*selected}
        needed = [each for each in self.submit if not is_a_pattern(each)]
        needed += filter(None, [self.run if self.is_run else self.output])
        lacking = [n for n in needed if not any(f"{path}/".startswith(f"{n}/") for path in have)]
        return list(dict.fromkeys(lacking)) or ([] if have else list(self.submit))

    def stored(self) -> dict[str, Any]:
        """The rules as JSON. A task that uses no optional feature is the same in every release.

        Otherwise a new release would find every task changed, and correct it.
        """
        return {k: v for k, v in asdict(self).items() if k not in _OPTIONS or v != _OPTIONS[k]}

    @property
    def has_options(self) -> bool:
        return any(getattr(self, name) != default for name, default in _OPTIONS.items())

    @classmethod
    def read(cls, raw: Mapping[str, Any]) -> "TaskRules":
        given = {k: tuple(v) if isinstance(v, list) else v for k, v in raw.items()}
        given["parts"] = tuple(from_json(Part, each) for each in raw.get("parts", ()))
        given["sets"] = tuple(
            from_json(Digests, {**each, "data_set": DataSet(each["data_set"])})
            for each in raw.get("sets", ())
        )
        return from_json(cls, given)


_OPTIONS = {
    each.name: each.default
    for each in dropwhile(lambda it: it.name != "data_name", fields(TaskRules))
}


def is_a_pattern(name: str) -> bool:
    return bool({*"*?["} & {*name})


def matches(path: str, pattern: str) -> bool:
    """Whether a path fits a pattern. A hidden path, like a checkpoint, fits only a hidden one."""
    return fnmatchcase(path, pattern) and (is_hidden(pattern) or not is_hidden(path))


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def hash_of_files(sums: Mapping[str, str]) -> str:
    """One hash of many files, from their own. `sha256sum FILES | sha256sum` gives the same."""
    digest = hashlib.sha256()
    for path in sorted(sums):
        digest.update(f"{sums[path]}  {path}\n".encode(errors="surrogateescape"))
    return digest.hexdigest()
