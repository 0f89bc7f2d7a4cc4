"""A round's frozen work, as the models of Jupyter's contents API, for gates to serve in appeals."""

import json
import mimetypes
import time
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.storage import share

LARGEST = 16 * 2**20
"""A larger file is not shown, because each passes through a gate's memory."""

Model = dict[str, Any]


def model_of(
    state: State, seat: str, round: str, path: str, content: bool, type: str, format: str
) -> Model | None:
    """The model of a file or folder, or None if there is none. Hidden ones are left out."""
    started = next(each for each in state.clock(time.time()).started_rounds if each.name == round)
    home = share.place_of(seat, state).home
    if share.store_of(home).has(pin := share.pin_name(started, started.deadline(home))):
        work = _pinned(home, pin)
    else:
        work = freeze.frozen(state, seat, started)["work"]
    files = {name: file for name, file in work.files.items() if "/." not in f"/{name}"}
    if file := files.get(path):
        model = _bare(path, file, work, type)
        return model | _content(home, file, model["type"], format) if content else model
    prefix = f"{path}/".lstrip("/")
    names = {prefix + n[len(prefix) :].partition("/")[0] for n in files if n.startswith(prefix)}
    if path and not names:
        return None
    listing = [_bare(name, files.get(name), work) for name in sorted(names)]
    return _bare(path, None, work) | ({"content": listing, "format": "json"} if content else {})


@lru_cache(maxsize=128)
def _pinned(home: str, pin: str) -> Snapshot:
    """The frozen work, kept in memory because every open page asks for its folder repeatedly."""
    return share.store_of(home).pinned(pin)


def _bare(path: str, file: File | None, work: Snapshot, type: str = "") -> Model:
    is_notebook = path.endswith(".ipynb") and type != "file"
    kind = "directory" if not file else "notebook" if is_notebook else "file"
    changed = min(max(0, file["mtime"]), work.taken) if file else work.taken
    when = datetime.fromtimestamp(changed, UTC).isoformat()
    return {
        "name": path.rpartition("/")[2],
        "path": path,
        "type": kind,
        "size": file["size"] if file else None,
        "mimetype": mimetypes.guess_type(path)[0] if kind == "file" else None,
        "created": when,
        "last_modified": when,
        "writable": False,
        "content": None,
        "format": None,
    }


def _content(home: str, file: File, kind: str, format: str) -> Model:
    if file["size"] > LARGEST:
        raise Refused(f"it is over {LARGEST >> 20} MiB; the staff can hand it back to you")
    with share.open_content(home, file) as stream:
        data = stream.read(LARGEST)
    if kind == "notebook":
        try:
            return {"content": json.loads(data, object_hook=_joined), "format": "json"}
        except (RecursionError, TypeError, ValueError):
            raise Refused("it is not a sound notebook; open it with the editor") from None
    with suppress(UnicodeDecodeError):
        if format != "base64":
            return {"content": data.decode(), "format": "text"}
    return {"content": b64encode(data).decode(), "format": "base64"}


def _joined(part: dict[str, Any]) -> dict[str, Any]:
    """Join the lines of a notebook's texts. Its file has lists, and JupyterLab wants strings."""

    def is_text(key: str) -> bool:
        return key in ("source", "text") or key.startswith(("text/", "image/"))

    def is_lines(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(line, str) for line in value)

    return {k: "".join(v) if is_text(k) and is_lines(v) else v for k, v in part.items()}
