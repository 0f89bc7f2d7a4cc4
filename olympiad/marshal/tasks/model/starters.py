"""Telling a starter from a contestant's own work. Pure."""

import hashlib
import json
from contextlib import suppress
from typing import BinaryIO

_LARGEST_NOTEBOOK = 2**26


def fingerprint(path: str, content: BinaryIO) -> str:
    """A short hash that changes only when someone edits the file.

    JupyterLab rewrites a notebook that is merely opened or run, so only the text of its cells is
    hashed. Empty cells are left out, since running the last cell adds one.
    """
    if path.endswith(".ipynb"):
        with suppress(KeyError, RecursionError, TypeError, ValueError):
            cells = json.loads(content.read(_LARGEST_NOTEBOOK))["cells"]
            texts = filter(None, ("".join(cell["source"]).strip() for cell in cells))
            return hashlib.sha256(json.dumps([*texts]).encode()).hexdigest()[:16]
        content.seek(0)
    return str(hashlib.file_digest(content, "sha256").hexdigest()[:16])  # type: ignore[call-overload]
