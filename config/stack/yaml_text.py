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
    """Each document that is not empty, with every scalar as text. As in Helm, keys may repeat."""
    (yaml := _yaml("base")).allow_duplicate_keys = True
    return filter(None, yaml.load_all(text))


def dump(document: object, width: int = 80) -> str:
    """YAML with sorted keys. Hosts restart when their files change, so its output must not."""
    yaml, stream = _yaml("safe"), StringIO()
    yaml.default_flow_style, yaml.allow_unicode, yaml.width = False, False, width
    yaml.dump(document, stream)
    return stream.getvalue().removeprefix(_HEADER).lstrip()


def _yaml(kind: str) -> YAML:
    yaml = YAML(typ=kind, pure=True)
    yaml.version = (1, 1)
    return yaml
