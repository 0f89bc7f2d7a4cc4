"""Reading a seat's GPU memory, against a stand-in for NVML. It has never met the real one."""

from importlib import import_module
from importlib.resources import files

import pytest

NO_PERMISSION, NOT_FOUND = 4, 6


class Nvml:
    """As in a container, a card that is sliced keeps its own memory to itself."""

    def __init__(self, slice_index):
        self._slice = slice_index

    def nvmlDeviceGetHandleByIndex_v2(self, _, handle):
        handle._obj.value = 1
        return 0

    def nvmlDeviceGetMigDeviceHandleByIndex(self, _, index, handle):
        handle._obj.value = 2
        return 0 if index == self._slice else NOT_FOUND

    def nvmlDeviceGetMemoryInfo(self, handle, memory):
        if (handle.value == 2) != (self._slice is not None):
            return NO_PERMISSION
        memory[:] = (20, 15, 5) if handle.value == 2 else (80, 70, 10)
        return 0


@pytest.mark.parametrize(("slice_index", "found"), [(2, [5, 20]), (None, [10, 80])])
def test_a_slices_memory_is_its_own_and_not_its_cards(monkeypatch, slice_index, found):
    monkeypatch.syspath_prepend(str(files("olympiad.seat")))
    for name in ("SEAT_HOME", "SEAT_LOGIN", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, "/nowhere")
    assert import_module("seat_usage").gpu_memory(Nvml(slice_index)) == found
