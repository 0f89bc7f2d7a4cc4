"""The environment of kernels and terminals. This file runs in the seat's image.

usage: seat_environment.py COMMAND...

It depends on what has been pushed, so it is worked out each time that one starts. JupyterLab's own
server has none of it, so no package that an organiser adds can break that.
"""

import json
import os
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

HOME, LOGIN = Path(os.environ["SEAT_HOME"]), Path(os.environ["SEAT_LOGIN"])
_MOUNTS = Path(os.environ.get("SEAT_MOUNTS", "/"))
TASKS, MODELS, SOFTWARE = (_MOUNTS / name for name in ("tasks", "models", "opt/olympiad"))
HUB = Path(os.environ["JUPYTER_RUNTIME_DIR"]) / "hub"
"""A Hugging Face cache, of links to the models that may be used just now."""
LANGUAGES = HUB.with_name("languages")
"""Links to the event's language packs, the only packages that JupyterLab's server is given."""
JUPYTER_DATA = HOME / ".local/share/jupyter"
_COMMANDS = Path(__file__).with_name("bin")


def given() -> dict[str, str]:
    """What the stack file's `env` sets for this seat."""
    return dict(json.loads((LOGIN / "environment").read_text()))


def at_home() -> dict[str, str]:
    packages, is_online = SOFTWARE / "python", "SEAT_ONLINE" in os.environ
    own = {} if is_online else _without_the_internet()
    python_path = [] if is_online else [str(Path(__file__).with_name("site"))]
    if _has_any(packages / "lib"):
        if is_online:  # `pip install` works here, and needs the home.
            scheme = {"userbase": str(packages)}
            python_path.append(sysconfig.get_path("purelib", "posix_user", scheme))
        else:  # Unlike PYTHONPATH, no contestant sets this.
            own["PYTHONUSERBASE"] = str(packages)
    for name, folder in (("TORCH_HOME", "torch"), ("NLTK_DATA", "nltk_data")):
        own |= {name: str(MODELS / folder)} if (MODELS / folder).is_dir() else {}
    overridden = given()
    return {name: value for name, value in own.items() if name not in overridden} | {
        "HOME": str(HOME),
        "PATH": f"{HOME}/.local/bin:{os.environ['PATH']}:{packages}/bin:{_COMMANDS}",
        "PYTHONPATH": ":".join(filter(None, [os.environ.get("PYTHONPATH"), *python_path])),
        "JUPYTER_CONFIG_DIR": f"{HOME}/.jupyter",
        "JUPYTER_DATA_DIR": str(JUPYTER_DATA),
    }


def in_task(round: str, task: str) -> dict[str, str]:
    """The variables of a program that belongs to a task: a run, a scorer or a judge.

    Start Python anew with them, since it reads where its packages are only as it starts.
    """
    link_models()
    return given() | at_home()


def link_models() -> None:
    """Bring the links in `HUB` up to date.

    A model can also be loaded by the name that the hub redirects it to, and by its name without the
    owner (`bert-base` for `google/bert-base`) unless another model shares that short name.
    """
    places = [SOFTWARE / "hub", *sorted(TASKS.glob("*/.models"))]
    folders: dict[str, Path] = {}
    for kind in ("code", "alias", "models"):  # Of two with one name, the later counts.
        found = (each for place in places for each in place.glob(f"{kind}--*"))
        folders |= {"models" + each.name.removeprefix(kind): each for each in found}
    for name, folder in list(folders.items()):
        if folder.name.startswith("alias--"):
            del folders[name]
            with suppress(OSError, KeyError):  # A push may be under way.
                folders[name] = folders[(folder / "target").read_text()]
    short: dict[str, set[Path]] = {}
    for name, folder in folders.items():
        short.setdefault(f"models--{name.rpartition('--')[2]}", set()).add(folder)
    _link(HUB, {name: its.pop() for name, its in short.items() if len(its) == 1} | folders)


def link_languages() -> None:
    packs = SOFTWARE.glob("python/lib/*/site-packages/jupyterlab_language_pack_*")
    _link(LANGUAGES, {each.name: each for each in packs})


def _link(folder: Path, wanted: dict[str, Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for link in folder.iterdir():
        if link.is_symlink() and link.readlink() != wanted.get(link.name):
            link.unlink()
    for name, target in wanted.items():
        if not os.path.lexists(folder / name):
            (folder / name).symlink_to(target)


def _without_the_internet() -> dict[str, str]:
    """The variables that make downloads fail at once. Without them, pip and the hub retry for a
    minute.
    """
    own = {"PIP_RETRIES": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if "HF_ENDPOINT" not in os.environ:
        own["HF_HUB_OFFLINE"] = "1"
        own |= {"HF_HUB_CACHE": str(HUB)} if _has_any(HUB) else {}
    return own


def _has_any(folder: Path) -> bool:
    return any(folder.glob("*"))


if __name__ == "__main__":
    os.execvpe(sys.argv[1], sys.argv[1:], os.environ | at_home())
