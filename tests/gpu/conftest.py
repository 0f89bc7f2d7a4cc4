import pytest

from tests.gpu.card import Card

_WHY_NOT = """
import ctypes
try:
    code = ctypes.CDLL("libcuda.so.1").cuInit(0)
    print(f"CUDA finds none (error {code})" if code else "")
except OSError:
    print("NVIDIA's driver is not installed")
"""


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs one NVIDIA card, and no cluster or network")


@pytest.fixture(scope="session")
def card(tmp_path_factory):
    """The machine's first card, or the first slice of it. Nothing else should be using it."""
    card = Card.first(tmp_path_factory.mktemp("seat"))
    if why := card.run(_WHY_NOT):
        pytest.skip(f"needs an NVIDIA card: {why}")
    return card


@pytest.fixture(scope="session")
def _torch(card):
    if card.run("from importlib.util import find_spec; print(bool(find_spec('torch')))") != "True":
        pytest.skip("needs PyTorch in this Python")
