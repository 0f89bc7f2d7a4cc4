"""Stands in for libcuda. It follows the driver's calling rules, and runs no PTX."""

import ctypes
import re

SLICE = {"count": 1, "name": "NVIDIA A100-SXM4-80GB MIG 2g.20gb", "memory": 19968 << 20}


class FakeCuda:
    def __init__(self, uuid, count, name, memory, flip=0, failing=None):
        self.uuid, self.count, self.name, self.memory, self.flip = uuid, count, name, memory, flip
        if failing:
            setattr(self, failing, lambda *_: 999)

    def __getattribute__(self, name):
        found = object.__getattribute__(self, name)
        return (lambda *arguments: found(*arguments) or 0) if name.startswith("cu") else found

    def cuInit(self, flags):
        return 0 if self.count else 100

    def cuDeviceGetCount(self, count):
        count[0] = self.count

    def cuDeviceGetName(self, buffer, size, device):
        buffer.value = self.name.encode()

    def cuDeviceGetUuid_v2(self, buffer, device):
        buffer.value = self.uuid.encode()

    def cuDeviceTotalMem_v2(self, size, device):
        size[0] = self.memory

    def cuModuleLoadData(self, module, ptx):
        self.step = tuple(map(int, re.search(rb"%x, %x, (\d+), (\d+);", ptx).groups()))

    def cuLaunchKernel(self, work, blocks, _y, _z, threads, _ty, _tz, shared, stream, given, extra):
        self.threads, self.steps = blocks * threads, ctypes.c_uint32.from_address(given[1]).value

    def cuMemcpyDtoH_v2(self, results, place, size):
        times, plus = self.step
        for _ in range(self.steps.bit_length() - 1):  # Twice a step is a step.
            times, plus = times * times % 2**32, (times * plus + plus) % 2**32
        results[:] = [(i * times + plus) % 2**32 for i in range(self.threads)]
        results[-1] ^= self.flip

    def _nothing(self, *_):
        pass

    cuCtxSetCurrent = cuCtxSynchronize = cuDeviceGet = cuDevicePrimaryCtxRetain = _nothing
    cuMemAlloc_v2 = cuModuleGetFunction = _nothing
