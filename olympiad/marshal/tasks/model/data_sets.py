"""The sets of data that a hand-in is graded on, and the files that each of them has. Pure.

Paths are relative to a task's folder, like `jury/live/data/test.csv`.
"""

from collections.abc import Collection, Iterable
from enum import StrEnum

from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, within

DATA, ANSWERS, PUBLIC_FOLDER = "data", "answers", "public"
SCORER, JUDGE, DRIVER = "score.py", "judge.py", "driver.py"
SEATS_DRIVER = f"{PUBLIC_FOLDER}/{DRIVER}"
"""A push makes this copy of the jury's driver, which seats and runs read."""
SOLUTIONS = f"{JURY_FOLDER}/solutions"


class DataSet(StrEnum):
    HIDDEN = "hidden"
    """The one hidden set of a task, which gives both the live and the final score."""
    LIVE = "live"
    FINAL = "final"
    """No contestant may learn anything of a run on this set during the round."""
    PUBLIC = "public"
    """The data as seats have it."""

    @property
    def folder(self) -> str:
        """The folder with the set's `answers/` and, unless it is public, its own `data/`."""
        own = {DataSet.HIDDEN: JURY_FOLDER, DataSet.PUBLIC: PUBLIC_FOLDER}
        return own.get(self, f"{JURY_FOLDER}/{self}")

    @property
    def overlay(self) -> str | None:
        """The folder whose files are laid over `data/` in a run."""
        return None if self is DataSet.PUBLIC else f"{self.folder}/{DATA}"


TWO_SETS = DataSet.LIVE, DataSet.FINAL


def data_files(data_set: DataSet, replace: Iterable[str], paths: Collection[str]) -> dict[str, str]:
    """The files of the data folder in a run, each with the one of a task's `paths` that it is.

    `replace` are the folders of `data/` whose public files are left out of a set with hidden data.
    """
    overlay = data_set.overlay
    hidden = {name: f"{overlay}/{name}" for name in within(overlay, paths)} if overlay else {}
    gone = tuple(f"{each}/" for each in replace if hidden)
    public = {name: f"{DATA}/{name}" for name in within(DATA, paths) if not name.startswith(gone)}
    return public | hidden


def jury_files(data_set: DataSet, paths: Collection[str]) -> dict[str, str]:
    """The files of `/jury` for a scorer or a judge, each with the one of `paths` that it is.

    Each set's answers are in `answers/`, and nothing of another set is there.
    """
    own = {name: f"{data_set.folder}/{name}" for name in within(data_set.folder, paths)}
    if data_set not in TWO_SETS:
        return own
    apart = tuple(f"{each}/" for each in TWO_SETS)
    common = (name for name in within(JURY_FOLDER, paths) if not name.startswith(apart))
    return {name: f"{JURY_FOLDER}/{name}" for name in common} | own
