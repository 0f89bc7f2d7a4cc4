"""The list of references, which a push writes and the panel shows."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from urllib.parse import quote

from olympiad.marshal.api.model.request import Request
from olympiad.marshal.hall.model.hall_spec import from_json
from olympiad.marshal.hall.model.protocol import PREFIX

HOST, PORT = "references", 8087
"""The first label of the references' hostname, and their server's port in the steward's pod."""
LIST_PAGE = f"{PREFIX}/references"
"""The gate's page on that host, which lists the references or says what is wrong."""
CATALOGUE = ".catalogue.json"
"""The file, among the references on the share, that lists them."""


@dataclass(frozen=True)
class Reference:
    name: str
    """The name of its folder on the share."""
    title: str
    start: str
    """The path of its first page, within its folder."""
    package: str = ""
    """The package that it describes, as pip names it, or `python`."""
    version: str = ""
    """The first two numbers of the version that it describes. It is empty if that is not known."""

    @property
    def path(self) -> str:
        """The first page's address on the references' host."""
        return quote(f"/{self.name}/{self.start}")


def write_catalogue(references: Iterable[Reference]) -> bytes:
    return json.dumps([*map(asdict, references)]).encode()


def read_catalogue(text: bytes) -> list[Reference]:
    return [from_json(Reference, each) for each in json.loads(text)]


class ListReferences(Request[list[Reference]]):
    """Asks what the steward last saw on the share, so the answer never waits for that."""
