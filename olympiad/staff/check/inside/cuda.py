"""A seat's GPU, through NVIDIA's driver itself, so that it works on any image."""

import ctypes
import os
import shutil
import subprocess
import time
from importlib import import_module
from importlib.util import find_spec
from typing import Any

BLOCKS, THREADS, STEPS = 1024, 256, 2**17
TIMES, PLUS = 1664525, 1013904223
# Each thread starts from its own number, and repeats x = x * TIMES + PLUS in 32 bits.
PTX = f"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry work(.param .u64 results, .param .u32 steps) {{
  .reg .pred %again;
  .reg .u32 %block, %width, %i, %x, %left;
  .reg .u64 %place;
  ld.param.u64 %place, [results];
  ld.param.u32 %left, [steps];
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %i, %tid.x;
  mad.lo.u32 %i, %block, %width, %i;
  mov.u32 %x, %i;
step:
  mad.lo.u32 %x, %x, {TIMES}, {PLUS};
  sub.u32 %left, %left, 1;
  setp.ne.u32 %again, %left, 0;
  @%again bra step;
  cvta.to.global.u64 %place, %place;
  mad.wide.u32 %place, %i, 4, %place;
  st.global.u32 [%place], %x;
  ret;
}}
"""
_NO_DEVICE = 100


def gpu() -> dict[str, Any]:
    os.environ["CUDA_CACHE_DISABLE"] = "1"  # The cache is in the home.
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return {"count": 0}

    def call(name: str, *arguments: object) -> None:
        if code := getattr(driver, name)(*arguments):
            raise OSError(f"{name} gave CUDA error {code}")

    if driver.cuInit(0) == _NO_DEVICE:
        return {"count": 0}
    call("cuInit", 0)
    count, device, memory = ctypes.c_int(), ctypes.c_int(), ctypes.c_size_t()
    name, uuid = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
    call("cuDeviceGetCount", ctypes.pointer(count))
    call("cuDeviceGet", ctypes.pointer(device), 0)
    call("cuDeviceGetName", name, len(name), device)
    call(
        "cuDeviceGetUuid_v2", uuid, device
    )  # Version 2 gives the slice's UUID, and not the card's.
    call("cuDeviceTotalMem_v2", ctypes.pointer(memory), device)
    seconds = _compute(call, device)
    _compute_with_pytorch()
    return {
        "count": max(count.value, _slices_listed()),
        "name": name.value.decode(),
        "uuid": uuid.raw.hex(),
        "memory": memory.value,
        "seconds": seconds,
    }


def _compute(call: Any, device: ctypes.c_int) -> float:
    context, module, work = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    results, steps = (ctypes.c_uint32 * (BLOCKS * THREADS))(), ctypes.c_uint32(STEPS)
    place, size = ctypes.c_uint64(), ctypes.c_size_t(ctypes.sizeof(results))
    call("cuDevicePrimaryCtxRetain", ctypes.pointer(context), device)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.pointer(module), PTX.encode())
    call("cuModuleGetFunction", ctypes.pointer(work), module, b"work")
    call("cuMemAlloc_v2", ctypes.pointer(place), size)
    parameters = (ctypes.c_void_p * 2)(ctypes.addressof(place), ctypes.addressof(steps))
    times = []
    for _ in range(5):  # An idle card takes a moment to reach its speed.
        start = time.perf_counter()
        call("cuLaunchKernel", work, BLOCKS, 1, 1, THREADS, 1, 1, 0, None, parameters, None)
        call("cuCtxSynchronize")
        times.append(time.perf_counter() - start)
    call("cuMemcpyDtoH_v2", results, place, size)

    power = pow(TIMES, STEPS, (TIMES - 1) << 32)
    offset = (power - 1) // (TIMES - 1) * PLUS
    if any(x != (i * power + offset) % 2**32 for i, x in enumerate(results)):
        raise OSError("it computes wrong results")
    return min(times)


def _compute_with_pytorch() -> None:
    """Compute with PyTorch too, since the image's build may not suit this driver or card."""
    if find_spec("torch"):
        ones = import_module("torch").ones(64, 64, device="cuda")
        if (ones @ ones).sum().item() != 64**3:
            raise OSError("PyTorch computes wrong results on it")


def _slices_listed() -> int:
    """How many MIG slices nvidia-smi lists.

    CUDA cannot say, since it shows a process only one slice however many it may use.
    """
    if not shutil.which("nvidia-smi"):
        return 0
    lines = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    return sum(line.lstrip().startswith("MIG ") for line in lines.splitlines())
