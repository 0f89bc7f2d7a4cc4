"""A task's own packages and models for `task check --local`, which has no image or lock file."""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from uv import find_uv_bin

from olympiad.config.tasks.local_files import LocalFile
from olympiad.deploy.downloads.cache import cache_folder
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.pushed import TASK_SOFTWARE
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.staff.push.software.lock import Lock, LockedTask
from olympiad.staff.push.software.requirements import Requirements
from olympiad.staff.push.software.task_software import TaskSoftware

_TO_INSTALL = re.compile(r"(?m)^ \+ (\S+?)(?:(==\S+)(?: \(from (\S+)\))?| @ (\S+))$")


def lay_out_software(
    rules: TaskRules, folder: Path, into: Path, python: str, console: Console
) -> None:
    """Give the task `into` the software that the task in `folder` names, as a push would.

    The packages are chosen for the interpreter `python`, whose own packages are not changed.
    """
    task, store, own = (
        TaskSoftware(rules, folder),
        cache_folder() / "software",
        into / TASK_SOFTWARE,
    )
    files = task.model_files(lambda *_: None)
    for each in task.supplies(_pinned(task, store), store):
        files |= each.fetch(console) | {each.marker: LocalFile(each.text, len(each.text), 0)}
    for path, file in files.items():
        target = own / Path(path).relative_to(task.place)
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(file.source, bytes):
            target.write_bytes(file.source)
        else:
            target.symlink_to(Path(f"{file.source}{file.rest}").absolute())
    if task.has_packages:
        console.print(f"Getting the packages of {rules.name}")
        install_lacking(task.requirements(), python, own / "python")


def _pinned(task: TaskSoftware, store: Path) -> Lock:
    """A lock with the task's models. It is kept in the cache, so that only the first check of a
    task needs the internet.
    """
    store.mkdir(parents=True, exist_ok=True)
    kept = Lock.read(as_if := store / "Pulumi.local.yaml")
    pinned = task.pinned(kept, store)
    Lock(models=kept.models | pinned).save(as_if)
    return Lock(tasks={task.name: LockedTask(models=pinned)})


def install_lacking(wanted: Requirements, python: str, prefix: Path) -> None:
    """Install under `prefix` what uv would add to the interpreter's own packages, or replace."""

    def uv(lines: list[str], constraints: list[str], *options: object) -> str:
        with TemporaryDirectory() as temporary:
            files = Path(temporary, "packages.txt"), Path(temporary, "constraints.txt")
            for file, texts in zip(files, (lines, constraints), strict=True):
                file.write_text("\n".join([*texts, ""]), encoding="utf-8")
            how = "--python", python, "--no-build", "--color", "never", *options
            how += ("-c", files[1]) if constraints else ()  # uv warns of an empty file.
            command = find_uv_bin(), "pip", "install", "-r", files[0], *how
            done = subprocess.run(
                [*map(str, command)], cwd=wanted.folder, capture_output=True, text=True, check=False
            )
        if done.returncode:
            raise BadInput(f"{wanted.key} cannot be met for {python}:\n{done.stderr.strip()}")
        return done.stderr

    options = [index for line in wanted.lines for index in line.indexes]
    options += (line.text for line in wanted.lines if not line.requirement)
    asked, constraints = (
        [it.text for it in wanted.lines if it.requirement and it.is_constraint == kind]
        for kind in (False, True)
    )
    # Without the second option, uv does not even say what it would do to a system's Python.
    said = uv(options + asked, constraints, "--dry-run", "--break-system-packages")
    lacking = [
        f"{name} @ {source or url}" if source or url else name + version
        for name, version, source, url in _TO_INSTALL.findall(said)
    ]
    if lacking:
        uv(options + lacking, [], "--no-deps", "--prefix", prefix)
