"""A new event folder: a Pulumi project that needs no account."""

import json
import secrets
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from olympiad.config.stack import yaml_text
from olympiad.config.stack.load import PROJECT, SECRET_KEY
from olympiad.config.stack.reference import json_schema
from olympiad.deploy.engine.workspace import PASSPHRASE, Workspace, link_python
from olympiad.errors import BadInput, file_errors

_IGNORED = (
    f"# Secrets, and people's names.\n{PASSPHRASE}\n*.key\n/*.pdf\n*.seating.json\nroster.*\n"
)
_IGNORED += "*.journal-*.jsonl\n"
_IGNORED += "\n.pulumi/\n.*.lock\n.*.unsaved\n.*.deployed/\n.venv\n__pycache__/\nbundle/\n"
_PROGRAM = """\
# The program comes with the installed package, and is upgraded with it.
from olympiad import program

venue = program.run()
"""


def make_event_folder(folder: Path, stack: str) -> Path:
    """Make the folder, and return its stack file.

    Nothing is overwritten, and a failure leaves nothing behind.
    """
    with file_errors(f"cannot make {folder}"), TemporaryDirectory() as temporary:
        stack_file = _fill(draft := Path(temporary), stack)
        made = sorted(draft.iterdir())
        if clash := [path.name for path in made if (folder / path.name).exists()]:
            raise BadInput(f"{folder} already has {clash[0]}; choose a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path in made:
            shutil.move(path, folder)
    return folder / stack_file.name


def _fill(folder: Path, stack: str) -> Path:
    runtime: dict[str, Any] = {"name": "python"}
    if sys.prefix != sys.base_prefix:
        runtime["options"] = {"virtualenv": ".venv"}
        link_python(folder, new=True)
    project = {"name": PROJECT, "runtime": runtime, "backend": {"url": "file://."}}
    (folder / PASSPHRASE).touch(mode=0o600)
    stack_file = folder / f"Pulumi.{stack}.yaml"
    for name, text in {
        ".gitignore": _IGNORED,
        "Pulumi.yaml": yaml_text.dump(project),
        "__main__.py": _PROGRAM,
        "stack.schema.json": json.dumps(json_schema(), indent=1) + "\n",
        PASSPHRASE: secrets.token_urlsafe(24) + "\n",
        stack_file.name: "",
    }.items():
        (folder / name).write_text(text, encoding="utf-8")

    workspace = Workspace(stack_file, {"PULUMI_BACKEND_URL": "file://."})
    workspace.create()
    workspace.ask("config", "set", "--secret", SECRET_KEY, stdin=secrets.token_hex(32))
    encrypted = yaml_text.load(stack_file.read_text())
    stack_file.write_text(
        (files(__package__) / "stack.yaml").read_text()
        + f"  {SECRET_KEY}:\n    secure: {encrypted['config'][SECRET_KEY]['secure']}\n"
        + f"encryptionsalt: {encrypted['encryptionsalt']}\n"
    )
    return stack_file
