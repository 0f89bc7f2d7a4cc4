"""The steward's part: it reads which references there are, and runs their server."""

import subprocess
import sys
from pathlib import Path

from olympiad.marshal.references.model.catalogue import (
    CATALOGUE,
    ListReferences,
    Reference,
    read_catalogue,
)
from olympiad.marshal.tasks.incoming import place_of
from olympiad.marshal.tasks.model.pushed import REFERENCES


def folder() -> Path:
    return place_of(REFERENCES)


class Shelf:
    def __init__(self) -> None:
        self.references: list[Reference] = []
        self.routes = [ListReferences.handled_by(lambda _: self.references)]

    def look(self) -> None:
        try:
            self.references = read_catalogue((folder() / CATALOGUE).read_bytes())
        except FileNotFoundError:
            self.references = []

    def supervise(self) -> None:
        """Once there is a reference, run the server for as long as it lives."""
        if self.references:
            command = [sys.executable, *sys.orig_argv[1:-1], "references"]
            with subprocess.Popen(command, stdin=subprocess.PIPE) as server:
                raise ChildProcessError(f"the references' server ended with status {server.wait()}")
