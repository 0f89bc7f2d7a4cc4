"""Fitting long text into a ConfigMap, which holds 1 MiB.

Text is left plain for as long as it fits. A person can then read it, and so can the pods of an
earlier release that an upgrade has yet to replace.
"""

import base64
import bz2

MOST_BYTES = 2**20
MOST_PLAIN_BYTES = 900_000
_PACKED = "bz2:"


def pack(text: str) -> str:
    return _PACKED + base64.b64encode(bz2.compress(text.encode())).decode()


def unpack(stored: str) -> str:
    """The text that was stored, whether it is plain or packed."""
    if not stored.startswith(_PACKED):
        return stored
    return bz2.decompress(base64.b64decode(stored.removeprefix(_PACKED))).decode()
