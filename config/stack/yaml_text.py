"""Reading and writing YAML 1.1, which Kubernetes, Helm and RKE2 use. In it, `no` needs quotes."""

from collections.abc import Iterator
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError as YAMLError

_HEADER = "%YAML 1.1\n---"


def load(text: str | bytes) -> Any:
    return _yaml("safe").load(text)


def load_all(text: str) -> Iterator[Any]:
    """Read each document that is not empty, with every scalar as text.

    Keys may repeat, because Helm allows that.
    """
    (yaml := _yaml("base")).allow_duplicate_keys = True
    return filter(None, yaml.load_all(text))


def dump(document: object, width: int = 80) -> str:
    """Write a document as YAML with sorted keys.

    The same document must always give the same text, because RKE2 is restarted on a host when one
    of its files changes.
    """
    yaml, stream = _yaml("safe"), StringIO()
    yaml.default_flow_style, yaml.allow_unicode, yaml.width = False, False, width
    yaml.dump(document, stream)
    return stream.getvalue().removeprefix(_HEADER).lstrip()


def _yaml(kind: str) -> YAML:
    yaml = YAML(typ=kind, pure=True)
    yaml.version = (1, 1)
    return yaml
