"""The lab's control groups. They are the only thing that it makes which does not vanish with its
namespaces.
"""

import errno
import hashlib
import time
from contextlib import suppress
from pathlib import Path

from olympiad.errors import OlympiadError

_TOP = Path("/sys/fs/cgroup")
_DELEGATED = "cgroup.subtree_control"


def name_for(lab: Path) -> str:
    return f"olympiad-lab-{hashlib.sha256(bytes(lab)).hexdigest()[:8]}"


def create(lab: Path, workers: list[str]) -> None:
    """Make a control group for each kubelet. If they shared one, each would remove the others' pods
    as orphans.
    """
    name = name_for(lab)
    if (_TOP / _DELEGATED).exists():
        (lab / _DELEGATED).write_text((_TOP / _DELEGATED).read_text())
    for hierarchy in _hierarchies():
        for group in (hierarchy / name, *(hierarchy / name / worker for worker in workers)):
            group.mkdir(exist_ok=True)
            if hierarchy == _TOP:  # Version 2.
                controllers = (group.parent / "cgroup.controllers").read_text().split()
                (group.parent / _DELEGATED).write_text(" ".join(f"+{c}" for c in controllers))
            elif (group / "cpuset.cpus").exists():
                for setting in ("cpuset.cpus", "cpuset.mems"):
                    (group / setting).write_text((group.parent / setting).read_text())


def sweep(lab: Path) -> None:
    deadline = time.monotonic() + 60
    for hierarchy in _hierarchies():
        top = hierarchy / name_for(lab)
        for group in sorted(top.glob("**/"), reverse=True):
            _remove(group, deadline)
    if (before := lab / _DELEGATED).exists():
        for added in set((_TOP / _DELEGATED).read_text().split()) - set(before.read_text().split()):
            with suppress(OSError):  # Something else has come to use it.
                (_TOP / _DELEGATED).write_text(f"-{added}")
        before.unlink()


def _remove(group: Path, deadline: float) -> None:
    while group.exists():
        try:
            group.rmdir()
        except OSError as error:  # Busy until its killed processes are gone.
            if error.errno != errno.EBUSY or time.monotonic() > deadline:
                raise OlympiadError(f"cannot remove {group}: {error.strerror}") from None
            time.sleep(0.1)


def _hierarchies() -> list[Path]:
    if (_TOP / _DELEGATED).exists():
        return [_TOP]
    return [path for path in _TOP.iterdir() if path.is_mount()]
