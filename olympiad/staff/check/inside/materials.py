"""What a seat can see of its packages, models, data and tasks."""

import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

_NOT_LIBRARIES = ("bin", "docs", "examples", "test", "tests")


def packages(wanted: dict[str, tuple[str, bool]]) -> None:
    """Check that each package has its version, and that those asked for by name import."""
    modules = []
    for name, (version, is_asked_for) in wanted.items():
        try:
            found = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise OSError(f"it lacks {name}") from None
        if found.version != version:
            raise OSError(f"it has {name} {found.version}, not {version}")
        modules += _main_module(name, found) if is_asked_for else []
    if modules:  # Apart from the kernel, which other probes measure.
        command = [sys.executable, "-c", f"import {', '.join(modules)}"]
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", check=False)
        if done.returncode:
            raise OSError((done.stderr.splitlines() or ["importing them was killed"])[-1])


def _main_module(name: str, found: metadata.Distribution) -> list[str]:
    paths = (re.fullmatch(r"([A-Za-z]\w*)(/__init__)?\.py", str(p)) for p in found.files or ())
    tops = sorted(path[1] for path in paths if path and path[1] not in _NOT_LIBRARIES)
    return ([top for top in tops if top.lower() == name.replace("-", "_")] or tops)[:1]


def models(wanted: dict[str, tuple[str, list[str]]]) -> None:
    for name, (commit, files) in wanted.items():
        folder = Path(os.environ.get("HF_HUB_CACHE", "/"), "models--" + name.replace("/", "--"))
        if not folder.exists() or (folder / "refs/main").read_text() != commit:
            raise OSError(f"it lacks {name} at {commit[:12]}")
        for file in files:
            (folder / "snapshots" / commit / file).open("rb").close()


def data(sizes: dict[str, int]) -> list[str]:
    """The files that the seat lacks, or has with another size."""

    def has(path: str) -> bool:
        try:
            for folder in reversed(Path(path).parents):  # So that NFS asks its server again.
                os.close(os.open(folder, os.O_RDONLY))
            with Path(path).open("rb") as file:
                return os.fstat(file.fileno()).st_size == sizes[path]
        except OSError:
            return False

    return [path for path in sizes if not has(path)]


def tasks(rounds: list[str]) -> dict[str, list[str]]:
    """The `rounds` that the seat can list or open, and any `secrets` of the jury's it can read."""
    top = Path("/tasks")
    listed = {each.name for each in top.iterdir()}
    roundabout = (top / ".." / folder for folder in ("staged", "preview", "pushed"))
    jurys = (path for depth in ("*", "*/*") for path in top.glob(f"{depth}/[Jj][Uu][Rr][Yy]"))
    return {
        "rounds": sorted(listed | {name for name in rounds if (top / name).exists()}),
        "secrets": [str(path) for path in (*roundabout, *jurys) if path.exists()],
    }
