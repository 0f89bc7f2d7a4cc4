"""The versions of a task's statement, for the panel. This file runs in the seat's image.

A page asks only at the start and after a push, since a task may have a hundred translations.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler
from language_codes import as_code, best_match
from seat_environment import TASKS
from seat_tasks import WATCHER, path_in_the_home
from statements import INDEX, TRANSLATIONS, version_name
from tornado import web
from tornado.ioloop import IOLoop


class StatementsHandler(APIHandler):  # type: ignore[misc]
    """This handler lists a task's versions, and says which suits a reader of some languages."""

    @web.authenticated
    async def get(self) -> None:
        round, name = self.get_argument("round"), self.get_argument("task")
        tasks = (it for each in WATCHER.told if each["name"] == round for it in each["tasks"])
        if not (task := next((it for it in tasks if it["name"] == name), None)):
            raise web.HTTPError(404)
        place = TASKS / round / name, task["folder"]
        every = await IOLoop.current().run_in_executor(None, _versions, *place)
        language = best_match(self.get_arguments("reads"), (it["language"] for it in every))
        suited = (it for it in every if it["language"] == language)
        self.finish({"all": every, "own": next((it["path"] for it in (*suited, *every)), None)})


def _versions(task: Path, folder: str) -> list[dict[str, Any]]:
    """A task's versions, the official one first. One that no push has sent has no index, and its
    names are then taken for codes.
    """
    index: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):
        index = json.loads((task / INDEX).read_bytes())
    found = []
    there = (*task.glob("*"), *task.glob(f"{TRANSLATIONS}/*/*"))
    for path in dict.fromkeys([*index, *sorted(str(it.relative_to(task)) for it in there)]):
        if (name := version_name(path)) is None:
            continue
        file = task / path
        with suppress(FileNotFoundError), file.open("rb") as opened:  # Opening asks NFS afresh.
            facts = os.fstat(opened.fileno())
            guess = {"language": as_code(name) or "", "isOfficial": not name, "isBehind": False}
            told = {"path": path_in_the_home(task, file, folder), "name": name}
            told["stamp"] = f"{facts.st_size}.{facts.st_mtime_ns}"
            found.append(guess | index.get(path, {}) | told)
    return sorted(found, key=lambda each: not each["isOfficial"])
