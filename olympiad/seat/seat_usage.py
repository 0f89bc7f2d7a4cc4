"""A seat's memory, disk and GPU memory, as [used, limit]. This runs in the seat's image."""

import ctypes
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from seat_environment import HOME

_CGROUP = Path("/sys/fs/cgroup")
_SECONDS_APART = 3
_slow: dict[str, list[int]] = {}
"""The figures for the disk and the GPU. A thread measures them, since the share or the driver may
hang.
"""


def usage() -> dict[str, Any]:
    return {"memory": _memory(), **_slow, "memoryKills": memory_kills()}


def memory_kills() -> int:
    kills = re.findall(r"(?m)^oom_kill (\d+)", _read("memory.events", "memory/memory.oom_control"))
    return sum(map(int, kills))


def start_measuring() -> None:
    def measure() -> None:
        nvml = _nvml()
        while True:
            with suppress(OSError):
                space = os.statvfs(HOME)
                whole, free = space.f_blocks * space.f_frsize, space.f_bavail * space.f_frsize
                _slow["disk"] = [whole - free, whole]
            if nvml and (memory := gpu_memory(nvml)):
                _slow["gpu"] = memory
            time.sleep(_SECONDS_APART)

    threading.Thread(target=measure, daemon=True).start()


def gpu_memory(nvml: Any) -> list[int] | None:
    """The used and total memory of the seat's slice, or of its whole card. NVML's calls return 0
    for success.
    """
    card, piece, memory = ctypes.c_void_p(), ctypes.c_void_p(), (ctypes.c_ulonglong * 3)()
    if nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(card)):
        return None
    find = nvml.nvmlDeviceGetMigDeviceHandleByIndex
    is_sliced = any(not find(card, index, ctypes.byref(piece)) for index in range(8))
    if nvml.nvmlDeviceGetMemoryInfo(piece if is_sliced else card, memory):
        return None
    total, _, used = memory
    return [used, total]


def _nvml() -> Any:
    with suppress(OSError):
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
        return None if nvml.nvmlInit_v2() else nvml
    return None


def _memory() -> list[int] | None:
    """The seat's used memory and its limit. Cached files are not counted, since Linux drops them
    before it kills anything.
    """
    used = _read("memory.current", "memory/memory.usage_in_bytes").strip()
    limit = _read("memory.max", "memory/memory.limit_in_bytes").strip()
    cached = re.findall(
        r"(?m)^(?:in)?active_file (\d+)", _read("memory.stat", "memory/memory.stat")
    )
    if not (used.isdigit() and limit.isdigit()):
        return None
    return [max(0, int(used) - sum(map(int, cached))), int(limit)]


def _read(*names: str) -> str:
    """The text of whichever of these files exists. Their names differ between cgroup v1 and v2."""
    return "".join((_CGROUP / name).read_text() for name in names if (_CGROUP / name).exists())
