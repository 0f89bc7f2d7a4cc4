"""Reading YAML that a person wrote.

The reader limits the document's size and depth, and refuses values that Pulumi would read
differently.
"""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer, ComposerError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, ScalarNode

MOST_VALUES = 12_000
"""The most keys and values in a document. An alias counts as all the values that it stands for."""
MOST_DEPTH = 40
_OCTAL = re.compile(r"[-+]?0[\d_]+")
_PLAINLY_WRITTEN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,8}[1-9])?")


class _Checked(Composer):
    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self._count, self._nesting, self._sizes = 0, 0, dict[int, int]()

    def compose_node(self, parent: Any, index: Any) -> Any:
        before, mark = self._count, self.parser.peek_event().start_mark
        is_alias = self.parser.check_event(AliasEvent)
        if self._nesting == MOST_DEPTH:
            raise ComposerError(None, None, f"it is nested over {MOST_DEPTH} deep, the limit", mark)
        self._nesting += 1
        node = super().compose_node(parent, index)
        self._nesting -= 1
        # An alias whose target has no size yet is inside that target, and so is endless.
        self._count += self._sizes.get(id(node), MOST_VALUES) if is_alias else 1
        self._sizes.setdefault(id(node), self._count - before)
        if problem := self._problem(node, parent, index):
            raise ComposerError(None, None, problem, mark)
        return node

    def _problem(self, node: Any, parent: Any, key: Any) -> str | None:
        if self._count > MOST_VALUES:
            return f"there are more than {MOST_VALUES:,} values by here, which is the limit"
        if not isinstance(node, ScalarNode):
            is_a_key = isinstance(parent, MappingNode) and key is None
            return "a key must be plain text; put it in quotes" if is_a_key else None
        if not str(node.tag).endswith((":int", ":float")):
            return None
        if getattr(key, "value", None) == "draw" and not _PLAINLY_WRITTEN.fullmatch(node.value):
            return (
                "put the draw in quotes, since Pulumi reads that number differently. If people "
                "have their seats already, use the `draw` of the seating file"
            )
        if _OCTAL.fullmatch(node.value) and not re.fullmatch("0+[0-7]", node.value):
            return "Pulumi reads a number with a leading 0 as octal; drop the 0, or use quotes"
        return None


def checked_yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _Checked
    return yaml
