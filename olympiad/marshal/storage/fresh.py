"""File attributes as the server has them now, and not as this NFS client remembers them.

A client trusts what it knows of a file, or of its absence, for up to a minute. Opening a file or a
folder asks the server again; `stat` and `exists` do not. So whatever decides something asks here,
which holds whatever the options that the share was mounted with.
"""

import ctypes
import os
from pathlib import Path

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _AT_EMPTY_PATH, _AT_STATX_FORCE_SYNC = -100, 0x100, 0x1000, 0x2000
_STATX_BASIC_STATS = 0x7FF
_libc, _unread = ctypes.CDLL(None), ctypes.create_string_buffer(256)


def lstat(name: str, folder: int) -> os.stat_result:
    """The attributes of an entry of a folder that was opened just now."""
    _ask_the_server(folder, name, _AT_SYMLINK_NOFOLLOW)
    return os.lstat(name, dir_fd=folder)


def fstat(descriptor: int) -> os.stat_result:
    _ask_the_server(descriptor, "", _AT_EMPTY_PATH)
    return os.fstat(descriptor)


def stat(path: Path | os.DirEntry[str]) -> os.stat_result:
    """The attributes of something that a listing of its folder has just shown."""
    _ask_the_server(_AT_FDCWD, path, 0)
    return path.stat()


def path(path: Path) -> Path:
    """The same path, once the server has been asked about every step of it."""
    for step in (*reversed(path.parents), path):
        _ask_the_server(_AT_FDCWD, step, 0)
    return path


def _ask_the_server(folder: int, name: str | os.PathLike[str], flags: int) -> None:
    """Refresh the kernel's cache of a file's attributes. The next call reports any error."""
    _libc.statx(
        folder, os.fsencode(name), flags | _AT_STATX_FORCE_SYNC, _STATX_BASIC_STATS, _unread
    )
