"""The work that a seat's kernel is given. It is the same every time."""

import hashlib
import os
import sys
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

sys.dont_write_bytecode = True
os.environ["CUDA_CACHE_DISABLE"] = "1"  # The cache is in the home.

_DATA = os.urandom(4 * 2**20)
_TORCH = import_module("torch") if find_spec("torch") else None
ON_A_GPU = bool(_TORCH and _TORCH.cuda.is_available())


def compute() -> None:
    for _ in range(4):
        hashlib.sha512(_DATA).digest()
    if _TORCH and ON_A_GPU:
        ones = _TORCH.ones(4096, 4096, device="cuda")
        if any((ones @ ones)[0, 0].item() != 4096 for _ in range(20)):
            raise ArithmeticError("the GPU computes wrong results")


def write() -> None:
    with tempfile.TemporaryFile(dir=Path.home()) as file:
        file.write(_DATA)
        file.flush()
        os.fsync(file.fileno())
