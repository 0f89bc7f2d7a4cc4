"""Downloads that carry on where they were cut off."""

from dataclasses import dataclass
from pathlib import Path

import httpx2
from rich.progress import Progress

from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import OlympiadError

ATTEMPTS = 3


@dataclass(frozen=True)
class Downloader:
    http: httpx2.Client
    progress: Progress

    def text(self, url: str) -> str:
        return self.http.get(url).raise_for_status().text

    def save(
        self, url: str, path: Path, sha256: str | None, label: str, auth: httpx2.Auth | None = None
    ) -> None:
        """Download a file, carrying on after a lost connection. It appears under its name only when
        it is whole.
        """
        part = path.with_name(f"{path.name}.part")
        part.parent.mkdir(parents=True, exist_ok=True)
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                self._append(url, part, label, auth)
            except httpx2.TransportError:
                if not attempts_left:
                    raise
                continue
            if sha256 in (None, checksum(part)):
                part.replace(path)
                return
            part.unlink()
        raise OlympiadError(f"{url} does not match its checksum")

    def _append(self, url: str, part: Path, label: str, auth: httpx2.Auth | None) -> None:
        have = part.stat().st_size if part.exists() else 0
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
        with self.http.stream("GET", url, headers=headers, auth=auth) as response:
            if response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:
                return  # The whole file had already arrived.
            if response.raise_for_status().status_code != httpx2.codes.PARTIAL_CONTENT:
                have = 0
            rest = int(response.headers.get("Content-Length", 0))
            task = self.progress.add_task(label, total=have + rest or None, completed=have)
            try:
                with part.open("ab" if have else "wb") as file:
                    for chunk in response.iter_raw():
                        self.progress.advance(task, file.write(chunk))
            finally:
                self.progress.remove_task(task)
