"""A collection of a graded round, written with no hall."""

import hashlib
import json
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.tasks.model.task_rules import TaskRules, hash_of_files
from olympiad.staff.collect.draft import Draft
from olympiad.staff.collect.manifest import JOURNAL, Entrant, File, Manifest


def notebook(*cells: str) -> str:
    listed = [{"cell_type": "code", "source": each.splitlines(keepends=True)} for each in cells]
    return json.dumps({"cells": listed})


class Collection:
    def __init__(self, folder: Path, seats: int, tasks: list[str]) -> None:
        self._draft, self._ids, self._entries = Draft(folder), count(), list[dict[str, object]]()
        self.folder, self._numbers = self._draft.collection, dict[tuple[int, str], int]()
        self.folder.mkdir(parents=True)
        self.entrants = {f"seat-{n:02}": Entrant(home=f"home-{n}") for n in range(1, seats + 1)}
        homes = {each.home: seat for seat, each in self.entrants.items()}
        self.note("entrants", seats=homes, practice=False)
        for task in tasks:
            rules = TaskRules("day", task, submit=("*",), run="solution.ipynb")
            self.note("task rules", task=task, rules=rules.stored())

    def note(self, kind: str, who: int = 0, **more: object) -> str:
        about = {"seat": f"seat-{who:02}", "home": f"home-{who}"} if who else {}
        at = next(self._ids)
        self._entries += [{"id": str(at), "at": at, "kind": kind, "round": "day", **about, **more}]
        return str(at)

    def hand_in(self, seat: int, task: str, files: dict[str, str | bytes]) -> str:
        number = self._numbers[seat, task] = self._numbers.get((seat, task), 0) + 1
        place = f"{task}/{number}"
        sums = {it: self.put(seat, f"{place}/{it}", files[it], "hand-ins") for it in files}
        receipt = {"task": task, "number": number, "sha256": hash_of_files(sums), "size": 1}
        return self.note("hand-in", seat, **receipt)

    def put(self, seat: int, name: str, content: str | bytes, top: str = "work") -> str:
        data, called = content.encode() if isinstance(content, str) else content, f"seat-{seat:02}"
        (path := self.folder / called / top / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        file = File(original=name, sha256=hashlib.sha256(data).hexdigest(), size=len(data))
        self.entrants[called].files[f"{top}/{name}"] = file
        return file.sha256

    def seal(self) -> Path:
        with TemporaryDirectory() as temporary:
            Journal(file := Path(temporary, JOURNAL)).add(self._entries)
            journal = file.read_bytes()
        manifest = Manifest(
            event="Final",
            timezone="UTC",
            round="day",
            collected=0,
            anonymous=False,
            entrants=self.entrants,
            details_chosen=True,
        )
        self._draft.seal(manifest, {JOURNAL: journal})
        return self.folder
