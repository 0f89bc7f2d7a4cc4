"""Files published by the makers of what cannot run in the lab."""

import pytest

from tests.events import CHECKOUT


def upstream(name):
    path = CHECKOUT.parent / "shared/upstream" / name
    if not path.exists():
        pytest.skip(f"needs its maker's {name}, in ../shared/upstream")
    return path
