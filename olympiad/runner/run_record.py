"""What a run leaves for the jury: its log and its report. This file runs in the seats' image.

The report is the container's termination message, which marshal/grading/runs/endings.py reads.
"""

import json
import os
import re
import threading
from pathlib import Path
from typing import Any

ROOT = Path(os.environ.get("SEAT_MOUNTS", "/"))
RECORD, _REPORT = ROOT / "run/record", ROOT / "dev/termination-log"
MOST_PRINTED, TAIL = 2**20, 2**14
_LARGEST_REPORT = 4096
"""Kubernetes cuts a termination message at this many bytes."""
_OUT_OF_MEMORY = re.compile(
    r"(_Array|OutOf)?MemoryError\b|ResourceExhaustedError\b"
    r"|(Xla|Jax)RuntimeError: RESOURCE_EXHAUSTED"
    r"|(Runtime|Accelerator)Error: (CUDA (error: )?out of memory|NVML_SUCCESS == r INTERNAL"
    r"|\[enforce fail at .*DefaultCPUAllocator)"
)
"""The exceptions that mean a lack of memory. PyTorch and JAX use general types for some, so their
messages are matched too.
"""
Report = dict[str, Any]


class Log:
    """The log of a run. If too much is printed, it keeps the beginning and the end."""

    def __init__(self) -> None:
        self._head, self._tail = bytearray(), b""
        self._reading, self.pipe = os.pipe()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def add(self, data: bytes) -> None:
        room = MOST_PRINTED - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-TAIL:]

    def clear(self) -> None:
        self._head, self._tail = bytearray(), b""

    def close(self) -> str:
        """Stop taking what processes print, and return the log so far."""
        if self.pipe >= 0:
            os.close(self.pipe)
            self.pipe = -1
            self._reader.join(timeout=1)  # A process that was left behind may hold the pipe.
        gap = b"\n[...]\n" if len(self._tail) == TAIL else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def _read(self) -> None:
        while data := os.read(self._reading, 2**16):
            self.add(data)


def failure(error: str, cell: int | None, detail: str, trace: str = "") -> Report:
    """The report of an exception. `detail` is its type and its message, as Python prints them."""
    verdict = "out of memory" if _OUT_OF_MEMORY.match(detail) else "error"
    report: Report = {"verdict": verdict, "error": error[:100], "cell": cell}
    return report | {"detail": detail[:500]} | ({"traceback": trace[-2000:]} if trace else {})


def tells_of_no_memory(log: str) -> bool:
    """Whether some process ran out of memory, such as one that a notebook starts with `!python`."""
    return bool(_OUT_OF_MEMORY.search(log))


def write_report(report: Report) -> None:
    """Write the termination message, cutting the start off `detail` until it fits."""
    while len(data := _as_json(report)) > _LARGEST_REPORT and report.get("detail"):
        report = report | {"detail": report["detail"][100:]}
    _REPORT.write_bytes(data)


def _as_json(report: Report) -> bytes:
    return json.dumps(report, ensure_ascii=False).encode(errors="replace")
