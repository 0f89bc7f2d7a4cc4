"""Which command provider the tests give the engine."""

import shlex
import shutil
import sys
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

NAME = "pulumi-resource-command"


def real_command_provider():
    installed = Path.home() / f".pulumi/plugins/resource-command-v{version('pulumi-command')}"
    return shutil.which(NAME, path=installed) or shutil.which(NAME)


def command_provider(folder):
    """A folder that holds the real plugin if that is installed, and else the stand-in."""
    stand_in = [sys.executable, str(files("tests.lab.hosts") / "stand_ins/command.py")]
    real = real_command_provider()
    folder.mkdir(exist_ok=True)
    (folder / NAME).write_text(f'#!/bin/sh\nexec {shlex.join([real] if real else stand_in)} "$@"\n')
    (folder / NAME).chmod(0o755)
    return folder
