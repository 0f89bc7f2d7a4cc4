"""The environment of kernels and terminals. This file runs in the seat's image.

usage: seat_environment.py COMMAND...

It depends on what has been pushed, so it is worked out each time that one starts. JupyterLab's own
server has none of it, so no package that an organiser adds can break that.
"""

import json
import os
import site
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
_OWN = ".software"
"""The folder in a task that has the packages and models of that task alone."""


def given() -> dict[str, str]:
    """What the stack file's `env` sets for this seat."""
    return dict(json.loads((LOGIN / "environment").read_text()))


def at_home(task: Path | None = None) -> dict[str, str]:
    """The variables of a kernel or a terminal. `task` is its task's folder in /tasks, if any."""
    is_online, hub = "SEAT_ONLINE" in os.environ, HUB
    prefixes = [SOFTWARE / "python"]
    commands = [os.environ["PATH"], f"{prefixes[0]}/bin", str(_COMMANDS)]
    if task and has_software(task):
        link_models(task)
        hub = _hub_of(task)
        prefixes.insert(0, task / _OWN / "python")
        commands.insert(0, f"{prefixes[0]}/bin")
    own = {} if is_online else _without_the_internet(hub)
    python_path = [] if is_online else [str(Path(__file__).with_name("site"))]
    prefixes = [each for each in prefixes if _has_any(each / "lib")]
    libraries = [
        sysconfig.get_path("purelib", "posix_user", {"userbase": str(it)}) for it in prefixes
    ]
    # `pip install` needs the user folder, and an author's own Python may not read it as Linux's.
    if is_online or not site.ENABLE_USER_SITE or sys.platform != "linux":
        python_path += libraries
    elif prefixes:  # Unlike PYTHONPATH, no contestant sets this.
        own["PYTHONUSERBASE"] = str(prefixes[0])
        # A .pth file among a task's packages adds the event's.
        own |= {"SEAT_PACKAGES": libraries[1]} if libraries[1:] else {}
    for name, folder in (("TORCH_HOME", "torch"), ("NLTK_DATA", "nltk_data")):
        own |= {name: str(MODELS / folder)} if (MODELS / folder).is_dir() else {}
    overridden = given()
    return {name: value for name, value in own.items() if name not in overridden} | {
        "HOME": str(HOME),
        "PATH": ":".join([f"{HOME}/.local/bin", *commands]),
        "PYTHONPATH": ":".join(filter(None, [os.environ.get("PYTHONPATH"), *python_path])),
        "JUPYTER_CONFIG_DIR": f"{HOME}/.jupyter",
        "JUPYTER_DATA_DIR": str(JUPYTER_DATA),
    }


def in_task(round: str, task: str) -> dict[str, str]:
    """The variables of a program that belongs to a task: a run, a scorer or a judge.

    Start Python anew with them, since it reads where its packages are only as it starts.
    """
    link_models()
    link_models_by_path(TASKS / round / task, HOME / task)
    return given() | at_home(TASKS / round / task)


def has_software(task: Path) -> bool:
    """Whether a task has packages or models of its own."""
    return _has_any(task / _OWN)


def task_at(folder: Path) -> Path | None:
    """The task whose folder in the home this is, or is in.

    That is `~/<task>`, or `~/<round>/<task>` in the jury's seats. Of a name that several rounds
    have, only the present round's task still has its software.
    """
    if not folder.is_relative_to(HOME) or not (names := folder.relative_to(HOME).parts):
        return None
    tasks = [round / names[0] for round in sorted(TASKS.glob("*"))]
    tasks += [TASKS.joinpath(*names[:2])] if names[1:] else []
    return max((it for it in tasks if it.is_dir()), key=has_software, default=None)


def link_models(task: Path | None = None) -> None:
    """Bring the links in `HUB` up to date, or those in a task's own cache.

    A model can also be loaded by the name that the hub redirects it to, and by its name without the
    owner (`bert-base` for `google/bert-base`) unless another model shares that short name.
    """
    common = [SOFTWARE / "hub", *sorted(TASKS.glob("*/.models"))]
    folders = _with_short_names(_models_in(common))
    if task:
        folders |= _with_short_names(_models_in([task / _OWN / "hub"]))
    _link(_hub_of(task) if task else HUB, folders)


def link_models_by_path(task: Path, folder: Path) -> None:
    """Link a task's own models into `models/` of its folder in the home.

    A model of the hub is there as `<owner>/<name>`, and as its name in lower case. Whatever else
    is in `models/` is the contestant's, and is left alone.
    """
    wanted, models = {}, folder / "models"
    for name, model in _with_short_names(found := _models_in([task / _OWN / "hub"])).items():
        path = name.removeprefix("models--").replace("--", "/")
        with suppress(OSError):  # A push may be under way.
            snapshot = model / "snapshots" / (model / "refs/main").read_text()
            wanted[models / (path if name in found else path.lower())] = snapshot
    wanted |= {models / each.name: each for each in (task / _OWN).glob("files/*")}
    for link in (*models.glob("*"), *models.glob("*/*")):
        is_ours = link.is_symlink() and _OWN in link.readlink().parts
        if is_ours and link.readlink() != wanted.get(link):
            link.unlink()
            with suppress(OSError):
                link.parent.rmdir()
    for link, target in wanted.items():
        with suppress(FileExistsError, NotADirectoryError):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)


def link_languages() -> None:
    packs = SOFTWARE.glob("python/lib/*/site-packages/jupyterlab_language_pack_*")
    _link(LANGUAGES, {each.name: each for each in packs})


def _hub_of(task: Path) -> Path:
    return HUB.with_name("hubs") / task.relative_to(TASKS)


def _models_in(places: list[Path]) -> dict[str, Path]:
    """The models' folders, by the names that they have in a Hugging Face cache."""
    folders: dict[str, Path] = {}
    for kind in ("code", "alias", "models"):  # Of two with one name, the later counts.
        found = (each for place in places for each in place.glob(f"{kind}--*"))
        folders |= {"models" + each.name.removeprefix(kind): each for each in found}
    for name, folder in list(folders.items()):
        if folder.name.startswith("alias--"):
            del folders[name]
            with suppress(OSError, KeyError):  # A push may be under way.
                folders[name] = folders[(folder / "target").read_text()]
    return folders


def _with_short_names(folders: dict[str, Path]) -> dict[str, Path]:
    short: dict[str, set[Path]] = {}
    for name, folder in folders.items():
        short.setdefault(f"models--{name.rpartition('--')[2]}", set()).add(folder)
    return {name: its.pop() for name, its in short.items() if len(its) == 1} | folders


def _link(folder: Path, wanted: dict[str, Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for link in folder.iterdir():
        if link.is_symlink() and link.readlink() != wanted.get(link.name):
            link.unlink()
    for name, target in wanted.items():
        with suppress(FileExistsError):
            (folder / name).symlink_to(target)


def _without_the_internet(hub: Path) -> dict[str, str]:
    """The variables that make downloads fail at once. Without them, pip and the hub retry for a
    minute.
    """
    own = {"PIP_RETRIES": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if "HF_ENDPOINT" not in os.environ:
        own["HF_HUB_OFFLINE"] = "1"
        own |= {"HF_HUB_CACHE": str(hub)} if _has_any(hub) else {}
    return own


def _has_any(folder: Path) -> bool:
    return any(folder.glob("*"))


if __name__ == "__main__":
    os.execvpe(sys.argv[1], sys.argv[1:], os.environ | at_home(task_at(Path.cwd())))
