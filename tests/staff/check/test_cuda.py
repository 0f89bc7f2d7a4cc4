import ctypes

import pytest

from olympiad.staff.check.inside import cuda
from tests.staff.check.fake_cuda import SLICE, FakeCuda


@pytest.fixture
def probe(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_CACHE_DISABLE", "0")
    monkeypatch.setattr(cuda, "BLOCKS", 1)
    monkeypatch.setattr(cuda, "find_spec", lambda name: None)

    def run(**changes):
        monkeypatch.setattr(ctypes, "CDLL", lambda name: FakeCuda("a", **SLICE | changes))
        return cuda.gpu()

    return run


def test_one_wrong_bit_is_caught(probe):
    assert SLICE.items() <= probe().items()
    with pytest.raises(OSError, match="wrong results"):
        probe(flip=1)


def test_an_error_names_its_call(probe):
    with pytest.raises(OSError, match="cuLaunchKernel gave CUDA error 999"):
        probe(failing="cuLaunchKernel")


def test_a_second_slice_is_counted_although_cuda_shows_one(probe, tmp_path):
    listing = ["GPU 0: NVIDIA A100", "  MIG 2g.20gb  Device 0:", "  MIG 2g.20gb  Device 1:"]
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\n" + "".join(f"echo '{x}'\n" for x in listing))
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert probe()["count"] == 2
