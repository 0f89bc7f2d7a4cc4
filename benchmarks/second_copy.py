"""What the second copy costs a hall of 66, with both ends on this machine and no network.

usage: .venv/bin/python -m benchmarks.second_copy [FILES_A_HOME]
"""

import os
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.programs import require
from olympiad.marshal.history.store import Store
from olympiad.marshal.journal.journal_file import Journal

HOMES = 66


def make_share(own: Path, files_a_home: int) -> None:
    (own / "backup").mkdir(parents=True)
    (own / "backup/heartbeat").write_text(f"{time.time()}\n")
    Journal(own / "journal.jsonl")
    for home in range(HOMES):
        store = Store(own / "history" / str(home))
        (store.folder / "contents").mkdir(parents=True)
        for _ in range(files_a_home):
            store.content(os.urandom(32).hex()).write_bytes(os.urandom(1000))
        for snapshot in range(200):
            (store.folder / f"{snapshot}.json").write_text("{}")


def main(files_a_home: int = 2000) -> None:
    require("rsync")
    script = str(files("olympiad.components.backup") / "copy.sh")
    with TemporaryDirectory() as root:
        make_share(Path(root, "marshal"), files_a_home)
        Path(root, "receipts").symlink_to("marshal/backup")
        for number in range(1, 5):  # The fourth also deletes the first.
            start = time.perf_counter()
            subprocess.run(["bash", script, f"{root}/copy", f"{root}/", "pull"], check=True)
            print(f"copy {number}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
