"""The GPU memory that a seat's panel shows, which it reads from NVML."""

import pytest

from tests.gpu.card import GIB, HOLD

pytestmark = pytest.mark.gpu


def test_it_rises_by_what_another_process_takes_and_falls_when_that_is_killed(card):
    holder = f"{HOLD}\nimport time; print(); time.sleep(300)"
    with card.freed_afterwards() as before, card.running(holder) as process:
        assert process.stdout.readline()
        used, total = card.memory()
        assert 2 * GIB <= used - before < 3.5 * GIB  # CUDA's context takes some too.
        assert used < total
