"""The steward's part: it reads which references there are, and runs their server."""

import subprocess
import sys
from pathlib import Path

from olympiad.marshal.errors import Refused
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
        self.references: list[Reference] | None = None
        self.routes = [ListReferences.handled_by(self._listed)]

    def _listed(self, _: ListReferences) -> list[Reference]:
        if self.references is None:  # An empty answer would take the links from every panel.
            raise Refused("the steward has yet to read the share")
        return self.references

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
