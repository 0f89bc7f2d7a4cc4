"""Every Python in a seat with no internet runs this file.

It has pip say why it finds nothing, and lets a model be named in any letter case, as on the hub.
"""

import os
import sys
from types import ModuleType

_WHY = (
    "\nThis seat has no internet, so packages cannot be downloaded."
    " `pip list` shows those that the contest provides."
)


def _explain() -> None:
    import logging

    make = logging.getLogRecordFactory()

    def explained(*arguments: object, **options: object) -> logging.LogRecord:
        record = make(*arguments, **options)
        if record.levelno >= logging.ERROR and "No matching distribution" in record.getMessage():
            record.msg = f"{record.msg}{_WHY}"
        return record

    logging.setLogRecordFactory(explained)


def _as_pushed(name: str) -> str:
    """A model's name in the letter case that the seat's cache has it in."""
    folder = "models--" + name.replace("/", "--")
    try:
        there = os.listdir(os.environ["HF_HUB_CACHE"])  # noqa: PTH208 (pathlib is slow to import.)
    except (KeyError, OSError):
        return name
    alike = [] if folder in there else [it for it in there if it.lower() == folder.lower()]
    return alike[0].removeprefix("models--").replace("--", "/") if alike else name


def _ignore_case(module: ModuleType) -> None:
    """Wrap the two functions by which huggingface_hub turns a name into a folder of its cache."""
    from functools import wraps

    def wrap(name: str) -> None:
        @wraps(function := getattr(module, name))
        def wrapped(repo_id: str, *arguments: object, **options: object) -> object:
            if arguments:
                return function(_as_pushed(repo_id), *arguments, **options)
            return function(repo_id=_as_pushed(repo_id), **options)

        setattr(module, name, wrapped)

    for name in {"repo_folder_name", "try_to_load_from_cache"} & vars(module).keys():
        wrap(name)


class _HubFinder:
    """An import hook that applies `_ignore_case` when huggingface_hub is loaded, if it ever is."""

    @staticmethod
    def find_spec(name: str, path: list[str] | None, _target: object = None) -> object:
        if name != "huggingface_hub.file_download":
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                _ignore_case(module)

        if (spec := PathFinder.find_spec(name, path)) and isinstance(spec.loader, SourceFileLoader):
            spec.loader = Loader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _HubFinder)  # type: ignore[arg-type]
if any(os.path.basename(word).startswith("pip") for word in getattr(sys, "orig_argv", ())[1:3]):  # noqa: PTH119
    _explain()
