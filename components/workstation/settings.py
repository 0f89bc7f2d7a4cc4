"""JupyterLab's settings: the files in olympiad/seat, which seats mount from one ConfigMap.

It has the programs of olympiad/runner too, since the command `judge` runs them.
"""

import fnmatch
import hashlib
import json
from importlib.resources import files

from pulumi_kubernetes.core import v1 as core

from olympiad.config.languages.language_files import built_in
from olympiad.runner import runner_files

CONFIG_MAP = "jupyter"

_FOLDER = files("olympiad.seat")
_MODULES = sorted(fnmatch.filter((each.name for each in _FOLDER.iterdir()), "seat_*.py"))
_PLACES = {
    **{name: name for name in ("jupyter_server_config.py", *_MODULES)},
    "sitecustomize.py": "site/sitecustomize.py",
    "submit.py": "bin/submit",
    "judge.py": "bin/judge",
    "default_setting_overrides.json": "labconfig/default_setting_overrides.json",
    "page_config.json": "labconfig/page_config.json",
    "migrated": "migrated",  # Jupyter tries to write this file if it is missing.
}
_SHARED = {
    "language_codes.py": files("olympiad.marshal.web.model"),
    "statements.py": files("olympiad.marshal.tasks.model"),
}
"""The marshal's modules that seats use too, each with its folder."""
_SPOKEN = (
    *("submit ", "verdict ", "in cell", "part", "on public data"),
    *("receipt without", "counts", "may count", "best so far"),
)
"""The prefixes of the names of those texts in web/languages that the command `submit` uses."""
_WORDS = {name: text for name, text in built_in()["en"].items() if name.startswith(_SPOKEN)}

RUNNER_FILES = runner_files()
FILES = {name: (_FOLDER / name).read_text("utf-8") for name in _PLACES} | RUNNER_FILES
FILES |= {name: (folder / name).read_text("utf-8") for name, folder in _SHARED.items()}
FILES["words.json"] = json.dumps(_WORDS, ensure_ascii=False)
REVISION = hashlib.sha256(repr(FILES).encode()).hexdigest()[:8]
VOLUME = core.ConfigMapVolumeSourceArgs(
    name=CONFIG_MAP,
    items=[
        core.KeyToPathArgs(key=key, path=path, mode=0o555 if path.startswith("bin/") else None)
        for key, path in ({name: name for name in FILES} | _PLACES).items()
    ],
)
