"""Making pushed packages and models ready: storing shared files once, and compiling bytecode.

An environment is the event's packages, the event's models, a round's models or a task's software.
"""

import compileall
import filecmp
import os
import re
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.incoming import Incoming, place_of
from olympiad.marshal.tasks.model.pushed import (
    HUB,
    PACKAGES,
    ROUND_MODELS,
    TASK_SOFTWARE,
    TASKS,
    Pushed,
)

_ENVIRONMENT = re.compile(
    rf"({PACKAGES}|{HUB}|{TASKS}/[^/]+/(\{ROUND_MODELS}|[^/]+/\{TASK_SOFTWARE}))/"
)
_LIBRARY = "lib/python{}.{}".format(*sys.version_info)


def prepare_software(arrived: Mapping[str, Pushed], incoming: Incoming) -> None:
    """Prepare the software among the files that have arrived, before they are put in place."""
    environments = defaultdict[str, dict[str, Pushed]](dict)
    for path, file in arrived.items():
        if found := _ENVIRONMENT.match(path):
            environments[found[1]][path] = file
    if not environments:
        return
    pushed = manifest.read(lambda folder: bool(_ENVIRONMENT.match(f"{folder.path}/")))
    twins = {_kind(path, file): _on_the_share(path) for path, file in pushed.items()}
    for name, files in sorted(environments.items()):
        waiting = {path: _waiting(path, incoming) for path in files}
        for path, file in files.items():
            if file.size and (twin := twins.get(_kind(path, file))):
                _share(twin, waiting[path], _on_the_share(path))
        _compile(_waiting(name, incoming) / ("" if name == PACKAGES else "python") / _LIBRARY)
        twins |= {_kind(path, file): waiting[path] for path, file in files.items()}


def _kind(path: str, file: Pushed) -> tuple[str, str, bool]:
    return path.rpartition("/")[2], file.sha256, file.executable


def _on_the_share(path: str) -> Path:
    area, _, rest = path.partition("/")
    return place_of(area) / rest


def _waiting(path: str, incoming: Incoming) -> Path:
    area, _, rest = path.partition("/")
    return incoming.folder(area) / rest


def _share(twin: Path, new: Path, replaced: Path) -> None:
    """Make `new` a hard link to `twin` if they have the same bytes, and share the bytecode.

    This is skipped if `twin` has the size and time of the `replaced` file, since the change would
    then go unnoticed.
    """
    with suppress(OSError):  # The twin may be gone, and not every filesystem has hard links.
        if replaced.exists() and _facts(replaced) == _facts(twin):
            return
        if not filecmp.cmp(twin, new, shallow=False):
            return
        os.link(twin, link := new.with_name(".link"))
        link.replace(new)
        # A rename does nothing if both names were already one file, and so leaves the link.
        link.unlink(missing_ok=True)
        bytecode = f"__pycache__/{new.stem}.{sys.implementation.cache_tag}.pyc"
        if new.suffix == ".py" and (twin.parent / bytecode).exists():
            (new.parent / bytecode).parent.mkdir(exist_ok=True)
            os.link(twin.parent / bytecode, new.parent / bytecode)


def _facts(file: Path) -> tuple[int, int]:
    return (facts := file.stat()).st_size, facts.st_mtime_ns


def _compile(library: Path) -> None:
    """Compile the packages, since seats cannot write bytecode there and would at every import.

    The bytecode is of use only if the seats have the steward's version of Python.
    """
    if library.exists():
        sys.pycache_prefix, before = None, sys.pycache_prefix
        try:
            compileall.compile_dir(library, quiet=2)
        finally:
            sys.pycache_prefix = before
        for file in library.rglob("*.pyc"):  # Only a read-only file is linked into other folders.
            file.chmod(0o444)
