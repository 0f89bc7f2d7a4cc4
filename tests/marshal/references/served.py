"""The references' server and the steward's shelf in this process, beside a real gate."""

from contextlib import contextmanager

from tornado.httpserver import HTTPServer

from olympiad.config.references.folder import read_references
from olympiad.config.tasks.local_files import opened
from olympiad.marshal.references import server, shelf
from tests.marshal.served import listening
from tests.waiting import eventually


class Library:
    def __init__(self, steward, gate, url):
        self.url, self._gate, self._shelf = url, gate, shelf.Shelf()
        steward.serve(*self._shelf.routes)

    def push(self, folder):
        """Put a `references/` on the share, and wait until the gate knows of it."""
        for path, file in read_references(folder, lambda *_: None)[0].items():
            (target := shelf.folder().parent / path).parent.mkdir(parents=True, exist_ok=True)
            with opened(file) as content:
                target.write_bytes(content.read())
        self._shelf.look()
        eventually(lambda: self._gate.view.references == self._shelf.references, 20, 0.02)


@contextmanager
def running_library(steward, gate):
    with listening(HTTPServer(server.application(lambda: gate.view.state))) as (port,):
        yield Library(steward, gate, f"http://127.0.0.1:{port}")
