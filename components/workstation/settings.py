"""JupyterLab's settings: the files in olympiad/seat, which seats mount from one ConfigMap."""

import hashlib
from importlib.resources import files

from pulumi_kubernetes.core import v1 as core

CONFIG_MAP = "jupyter"

_FOLDER = files("olympiad.seat")
_PLACES = {
    "jupyter_server_config.py": "jupyter_server_config.py",
    "seat_environment.py": "seat_environment.py",
    "seat_starters.py": "seat_starters.py",
    "seat_tasks.py": "seat_tasks.py",
    "seat_usage.py": "seat_usage.py",
    "sitecustomize.py": "site/sitecustomize.py",
    "seat_files.py": "seat_files.py",
    "seat_isolation.py": "seat_isolation.py",
    "seat_link.py": "seat_link.py",
    "seat_hand_in.py": "seat_hand_in.py",
    "seat_staging.py": "seat_staging.py",
    "submit.py": "bin/submit",
    "default_setting_overrides.json": "labconfig/default_setting_overrides.json",
    "page_config.json": "labconfig/page_config.json",
    "migrated": "migrated",  # Without it, Jupyter tries to write it.
}

FILES = {name: (_FOLDER / name).read_text() for name in _PLACES}
REVISION = hashlib.sha256(repr(FILES).encode()).hexdigest()[:8]
VOLUME = core.ConfigMapVolumeSourceArgs(
    name=CONFIG_MAP,
    items=[
        core.KeyToPathArgs(key=key, path=path, mode=0o555 if path.startswith("bin/") else None)
        for key, path in _PLACES.items()
    ],
)
