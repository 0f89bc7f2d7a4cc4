"""The author's own Python, in place of the seats' image."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from uv import find_uv_bin

from olympiad.deploy.downloads.cache import open_cache
from olympiad.errors import BadInput
from olympiad.prose import listed
from olympiad.staff.push.software.on_a_laptop import install_lacking
from olympiad.staff.push.software.requirements import Requirements

_OLDEST = 3, 10
_ALWAYS, _FOR_NOTEBOOKS = ("numpy",), ("ipykernel", "nbformat")
_PROBE = """
import importlib.util, json, site, sys
lacking = [name for name in sys.argv[1:] if not importlib.util.find_spec(name)]
folders = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
print(json.dumps([sys.executable, sys.version_info[:2], folders, lacking]))
"""


@dataclass(frozen=True)
class Interpreter:
    authors: str
    """The path of the author's Python."""
    python: Path
    """That of an environment which has its packages, and whatever else the runner needs."""


def interpreter(name: str | None, console: Console, *, runs_notebooks: bool) -> Interpreter:
    """The Python of that name, or by default the one that `python3` starts. It is left as it is."""
    needs = *_ALWAYS, *(_FOR_NOTEBOOKS if runs_notebooks else ())
    name = name or shutil.which("python3") or sys.executable
    try:
        said = subprocess.run([name, "-c", _PROBE, *needs], capture_output=True, check=True).stdout
        authors, version, folders, lacking = json.loads(said.splitlines()[-1])
    except (OSError, subprocess.CalledProcessError, ValueError, IndexError):
        raise BadInput(f"{name} is not a Python that can be run; name one with --python") from None
    if tuple(version) < _OLDEST:
        raise BadInput(
            "{} is Python {}.{}; name {}.{} or later with --python".format(name, *version, *_OLDEST)
        )

    def make(folder: Path) -> None:
        command = find_uv_bin(), "venv", "--quiet", "--no-project", "--python", authors, folder
        if (
            done := subprocess.run(command, capture_output=True, text=True, check=False)
        ).returncode:
            raise BadInput(f"no environment can be made with {name}:\n{done.stderr.strip()}")
        (library,) = folder.glob("lib/*/site-packages")
        lines = (f"import site; site.addsitedir({each!a})\n" for each in folders)
        (library / "author.pth").write_text("".join(lines))
        if lacking:
            install_lacking(Requirements.read(tuple(lacking), folder, label), authors, folder)

    label = f"{listed(lacking)} for the runner" if lacking else f"an environment over {authors}"
    with open_cache(console) as cache:
        made = cache.stock("runner", label, (authors, version, folders, lacking), make).wait()
    return Interpreter(authors, made / "bin/python")
