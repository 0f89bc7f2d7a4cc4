"""Writing to the share: clones, copies, and files that appear whole or not at all."""

import ctypes
import errno
import fcntl
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

FULL = (errno.ENOSPC, errno.EDQUOT)
_FICLONE = 0x40049409
_FEW, _MOST_AT_ONCE = 64, 2**30
_libc = ctypes.CDLL(None, use_errno=True)


@contextmanager
def unless_full() -> Iterator[None]:
    """Leave the block quietly if the share or a quota is full. Any other error is raised."""
    try:
        yield
    except OSError as error:
        if error.errno not in FULL:
            raise


def clone(source: BinaryIO, target: BinaryIO) -> bool:
    """Try to make `target` share the blocks of `source`, which takes no time and no room."""
    try:
        fcntl.ioctl(target, _FICLONE, source.fileno())
    except OSError:
        return False
    return True


def copy(source: BinaryIO, target: BinaryIO, size: int) -> None:
    """Copy a file. Over NFS 4.2 the server does it, and clones where it can."""
    old, new, done = source.fileno(), target.fileno(), ctypes.c_int64()
    # Not os.copy_file_range, which Python lacks when it was built for old systems, as conda's is.
    step = 1
    while step > 0:
        rest = ctypes.c_size_t(min(size - done.value, _MOST_AT_ONCE))
        step = _libc.copy_file_range(old, ctypes.byref(done), new, None, rest, 0)
    if step < 0:
        if (code := ctypes.get_errno()) not in (errno.EXDEV, errno.EINVAL, errno.EOPNOTSUPP):
            raise OSError(code, os.strerror(code))
        while step := os.sendfile(new, old, done.value, size - done.value):  # Between filesystems.
            done.value += step


def mode_of(name: str, folder: int) -> int:
    """The mode of an entry of an open folder, or 0 if there is none."""
    with suppress(FileNotFoundError):
        return os.lstat(name, dir_fd=folder).st_mode
    return 0


def sync(paths: Sequence[Path]) -> None:
    """Flush files of one filesystem. For many, flushing all of it once is quicker."""
    if len(paths) > _FEW:
        sync_filesystem(paths[0])
        return
    for path in paths:
        with path.open("rb") as file:
            os.fsync(file.fileno())


def sync_filesystem(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if _libc.syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    finally:
        os.close(descriptor)


def write_whole(files: Mapping[Path, bytes | Iterable[bytes]], *, flush: bool = True) -> None:
    """Write each file under another name and then rename it, so that nobody sees half of one.

    Without `flush` this does not wait for the disk, and a power cut may leave the file empty.
    """
    drafts = {path.with_name(f"{path.name}.part"): path for path in files}
    try:
        for draft, path in drafts.items():
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)  # A steward that was cut off may yet write to this one.
            with draft.open("wb") as file:
                file.writelines([it] if isinstance(it := files[path], bytes) else it)
        sync(list(drafts) if flush else [])
        for draft, path in drafts.items():
            draft.replace(path)
    except OSError:
        for draft in drafts:
            draft.unlink(missing_ok=True)
        raise
