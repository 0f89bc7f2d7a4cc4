"""Giving a home's folders and files new inodes, so that its last worker can no longer change it.

A worker that was cut off keeps the writes, renames and removals that it could not send, and sends
them when it returns. Each names an inode. Once that inode is gone, any NFS server answers that the
handle is stale. New files alone would not do: Linux answers a stale handle by looking the path up
again, so the folders are replaced too, and first of all the home itself.

Every step can be taken again after a crash, and none removes data before its copy is on the disk.
"""

import errno
import hashlib
import os
import shutil
import stat
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from olympiad.marshal.history.capture import SOURCES
from olympiad.marshal.history.model.allotment import allot
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import disk, fresh, homes

MOST_FILES, MOST_NAMES = 4000, 8000
"""The limits on files that are cloned, and on names that are moved into new folders. They keep a
seat that has unpacked a dataset from waiting for many minutes. Sources count apart."""
SLACK = 4 * 2**20
"""The room that a new folder or a clone may need besides its data."""
_AT_ONCE, _SMALL = 8, 2**18


def plan_for(home: Path) -> dict[str, Any]:
    """Choose the `folders`, outermost first, and the `files`, each as the list of its hard links.

    `skipped` counts the rest. The `token` makes names that no contestant can have taken.
    """
    tree, folders, left = homes.walk(home), [], MOST_NAMES
    for folder, paths in tree.files.items():
        if not folder or len(paths) < left:
            folders.append(folder)
            left -= len(paths) + 1
    chosen: list[str] = []
    for is_source in (True, False):
        kind = {
            folder: [path for path in paths if path.endswith(SOURCES) == is_source]
            for folder, paths in tree.files.items()
        }
        chosen += [path for at, most in allot(kind, MOST_FILES).items() for path in kind[at][:most]]
    links, facts = defaultdict(list), tree.facts(chosen)
    for path, each in facts.items():
        links[each.st_ino].append(path)
    files = [paths for paths in links.values() if len(paths) == facts[paths[0]].st_nlink]
    found = len(tree.files) + sum(map(len, tree.files.values()))
    skipped = found - len(folders) - sum(map(len, files))
    return {"token": uuid.uuid4().hex[:12], "folders": folders, "files": files, "skipped": skipped}


@dataclass(frozen=True)
class Renewal:
    home: Path
    store: Store
    """The home's history. Its folder is outside the quota, so a file that does not fit into the
    home twice waits there.
    """
    largest: int
    """The size of the largest file that is copied. A larger one must be sparse, and its copy could
    fill the share.
    """
    plan: dict[str, Any]

    def carry_out(self) -> list[str]:
        """Renew the home, and return the paths that keep their old inodes. After an OSError, call
        it again.
        """
        kept = [path for path in self.plan["folders"] if not self._renew_folder(path)]
        files, share = self.plan["files"], (self._free() - SLACK) // _AT_ONCE
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            done = list(threads.map(lambda links: self._renew_file(links, share), files))
        others = (links for links, is_done in zip(files, done, strict=True) if not is_done)
        return kept + [links[0] for links in others if not self._renew_alone(links)]

    def _renew_folder(self, path: str) -> bool:
        """Renew a folder: move all that it holds into a new one, which then takes its name."""
        draft = self._draft(path)
        try:
            with self._above(path) as (above, name), _opened(name, above) as old:
                if not disk.mode_of(draft, above):
                    if self._free() < SLACK:
                        return False
                    with suppress(FileExistsError):  # Made inside, it has the home's XFS quota.
                        os.mkdir(draft, dir_fd=old)
                    try:
                        os.rename(draft, draft, src_dir_fd=old, dst_dir_fd=above)
                    except OSError:
                        os.rmdir(draft, dir_fd=old)
                        return False
                with _opened(draft, above) as new:
                    try:
                        _move_all(old, new)
                        os.fchmod(new, stat.S_IMODE(os.fstat(old).st_mode))
                        os.rename(draft, name, src_dir_fd=above, dst_dir_fd=above)
                    except OSError:
                        _move_all(new, old)
                        os.rmdir(draft, dir_fd=above)
                        return False
        except OSError:
            with suppress(FileNotFoundError, PermissionError), self._above(path) as (above, _):
                if disk.mode_of(draft, above):
                    raise OSError(f"the folder {path!r} is only partly moved") from None
            return False
        return True

    def _renew_file(self, links: Sequence[str], room: int) -> bool:
        with suppress(OSError), homes.reading(self.home, links[0]) as old:
            if os.fstat(old.fileno()).st_size <= room and not self._parked(links).exists():
                self._replace(links, old)
                return True
        return False

    def _renew_alone(self, links: Sequence[str]) -> bool:
        """Renew a large file. If its quota has no room for two, it waits outside meanwhile."""
        if not (parked := self._parked(links)).exists():
            if (room := self._free() - SLACK) < 0:
                return False
            if self._renew_file(links, room):
                return True
            part = parked.with_suffix(".part")
            try:
                with homes.reading(self.home, links[0]) as old, part.open("wb") as new:
                    self._open_to_write(links[0])
                    self._copy(old, new)
                part.replace(parked)
            except OSError:
                part.unlink(missing_ok=True)
                return False
        self._open_to_write(links[0], os.O_TRUNC)
        with parked.open("rb") as old:
            self._replace(links, old)
        parked.unlink()
        return True

    def _replace(self, links: Sequence[str], source: BinaryIO) -> None:
        """Put a copy of `source`, which this closes, in the place of each of the links."""
        draft, is_large = self._draft(links[0]), os.fstat(source.fileno()).st_size > _SMALL
        with self._above(links[0]) as (folder, name), ExitStack() as tidying:
            link = partial(
                os.link, name, src_dir_fd=folder, dst_dir_fd=folder, follow_symlinks=False
            )
            _remove(draft, folder)  # One that a crash left may be a link to the file itself.
            tidying.callback(_remove, draft, folder)
            with open(draft, "xb", opener=partial(_open_in, folder)) as new:
                self._copy(source, new)
            source.close()
            if is_large:
                _remove(f"{draft}.old", folder)
                tidying.callback(_remove, f"{draft}.old", folder)
                link(f"{draft}.old")
            os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
            for path in links[1:]:
                with self._above(path) as (other, other_name):
                    link(draft)
                    os.rename(draft, other_name, src_dir_fd=folder, dst_dir_fd=other)
            # Empty the old file. The server keeps it open for the lost worker, so it would go on
            # using the quota.
            if is_large and fresh.lstat(f"{draft}.old", folder).st_nlink == 1:
                with suppress(PermissionError):
                    os.close(_open_in(folder, f"{draft}.old", os.O_WRONLY | os.O_TRUNC))

    def _copy(self, old: BinaryIO, new: BinaryIO) -> None:
        facts = fresh.fstat(old.fileno())
        if not disk.clone(old, new):
            if facts.st_size > self.largest:
                raise OSError(errno.EFBIG, "it is too large to copy")
            self.store.need_room(facts.st_size, urgent=True)
            disk.copy(old, new, facts.st_size)
        os.fsync(new.fileno())
        os.fchmod(new.fileno(), stat.S_IMODE(facts.st_mode))
        os.utime(new.fileno(), ns=(facts.st_atime_ns, facts.st_mtime_ns))

    def _open_to_write(self, path: str, flags: int = 0) -> None:
        with self._above(path) as (folder, name):
            os.close(_open_in(folder, name, os.O_WRONLY | flags))

    @contextmanager
    def _above(self, path: str) -> Iterator[tuple[int, str]]:
        """The open folder that a path is in, and its name there."""
        parent, _, name = path.rpartition("/")
        top, name = (self.home, name) if path else (self.home.parent, self.home.name)
        with homes.open_folder(top, parent) as folder:
            yield folder, name

    def _draft(self, path: str) -> str:
        return f".~{self.plan['token']}{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"

    def _parked(self, links: Sequence[str]) -> Path:
        return self.store.folder / f"parked{self._draft(links[0])[2:]}"

    def _free(self) -> int:
        """The bytes that are free for the home. On XFS that is what is left of its quota."""
        return shutil.disk_usage(self.home).free


def renew_own_file(path: Path) -> None:
    """Give a file of the steward's a new inode, which an earlier steward cannot write to."""
    with suppress(OSError):  # A full share must not keep the steward from starting.
        disk.write_whole({path: fresh.path(path).read_bytes()})


def _move_all(old: int, new: int) -> None:
    for name in os.listdir(old):
        move = partial(os.rename, name, name, src_dir_fd=old, dst_dir_fd=new)
        try:
            move()
        except PermissionError:  # A folder that changes its parent must be writable.
            mode = stat.S_IMODE(os.lstat(name, dir_fd=old).st_mode)
            if not stat.S_ISDIR(disk.mode_of(name, old)):
                raise
            os.chmod(name, mode | stat.S_IWUSR, dir_fd=old)
            move()
            os.chmod(name, mode, dir_fd=new)


@contextmanager
def _opened(name: str, above: int) -> Iterator[int]:
    folder = _open_in(above, name, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield folder
    finally:
        os.close(folder)


def _open_in(folder: int, name: str, flags: int) -> int:
    return os.open(name, flags | os.O_NOFOLLOW, 0o600, dir_fd=folder)


def _remove(name: str, folder: int) -> None:
    with suppress(FileNotFoundError):
        os.unlink(name, dir_fd=folder)
