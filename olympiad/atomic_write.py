"""Writing a file on the organiser's machine so that nobody ever reads half of it."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(file: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield the path of an empty draft, and rename that over `file` when the block ends.

    If the block raises, `file` stays as it was and the draft is removed. A `private` file can be
    read by its owner alone, from before its first byte is written. Each draft has a name of its
    own, because two commands may write the same file at once.
    """
    file = file.resolve()  # A link is kept, and what it leads to is replaced.
    if file.exists() and not file.is_file():  # Root could otherwise replace /dev/null.
        raise OSError(errno.EINVAL, "it is not a regular file", str(file))
    draft = file.with_name(f".{uuid.uuid4().hex[:12]}.part")
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("r+b") as written:  # Or a power cut could leave an empty file.
            os.fsync(written.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(file: Path, data: bytes, *, private: bool = False) -> None:
    """Replace the contents of `file` in one step, or leave it as it was."""
    with replacing(file, private=private) as draft:
        draft.write_bytes(data)
