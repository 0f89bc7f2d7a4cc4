"""Running programs on the card. The tests' own process never takes it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import olympiad
from tests.waiting import eventually

GIB = 2**30
HOLD = f"""
import ctypes
cuda, context, address = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
assert not cuda.cuInit(0)
assert not cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
assert not cuda.cuCtxSetCurrent(context)
assert not cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t({2 * GIB}))
"""
"""Takes 2 GiB of the card's memory, until the process ends."""
_AS_THE_PANEL = """
import seat_usage, time
seat_usage.start_measuring()
deadline = time.monotonic() + 15
while "gpu" not in (usage := seat_usage.usage()):
    assert time.monotonic() < deadline, "NVML gives no figures"
    time.sleep(0.02)
print(usage["gpu"])
"""
_PACKAGE = Path(olympiad.__file__).parent
_SECONDS = 120


@dataclass(frozen=True)
class Card:
    environment: dict[str, str]

    @classmethod
    def first(cls, home):
        """Its programs import a seat's files by bare names, as they do in a seat."""
        folders = (_PACKAGE / "seat", _PACKAGE / "runner", _PACKAGE.parent)
        path = filter(None, [*map(str, folders), os.environ.get("PYTHONPATH")])
        seat = dict.fromkeys(("SEAT_HOME", "SEAT_LOGIN", "JUPYTER_RUNTIME_DIR"), str(home))
        first = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": "0"}  # As NVML counts.
        return cls(os.environ | seat | first | {"PYTHONPATH": os.pathsep.join(path)})

    def run(self, code, **variables):
        """What that Python code prints."""
        command, env = [sys.executable, "-c", code], self.environment | variables
        return subprocess.check_output(command, env=env, text=True, timeout=_SECONDS).strip()

    @contextmanager
    def running(self, code):
        """A process that runs that code, and is killed afterwards."""
        command = [sys.executable, "-u", "-c", code]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.kill()

    def memory(self):
        """The used and total memory, as a seat's panel shows them."""
        return json.loads(self.run(_AS_THE_PANEL))

    @contextmanager
    def freed_afterwards(self):
        """Gives the memory in use at first. The driver takes a moment to free a dead process's."""
        before, _ = self.memory()
        yield before
        eventually(lambda: self.memory()[0] < before + GIB / 4, seconds=30)
