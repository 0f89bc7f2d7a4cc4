import pytest

from olympiad.errors import InvalidEvent
from tests.events import plan


def with_a_second_pool(gpu, **changes):
    pool = {"hosts": "extra", "cpu": 32, "memory": "256Gi", "gpu": gpu}
    return plan({"pools.more": pool, "seats.count": 67} | changes)


def test_contestants_get_unequal_gpus_only_from_pools_that_are_named():
    faster = {"model": "H100-80GB", "mig": "2g.20gb"}
    with pytest.raises(InvalidEvent, match=r"unequal GPUs: 2g.20gb of A100-80GB, 2g.20gb of H100"):
        with_a_second_pool(faster)
    assert len(with_a_second_pool(faster, **{"seats.pool": ["a100", "more"]}).seats) == 67


def test_two_pools_of_one_kind_need_no_naming():
    assert len(with_a_second_pool({"model": "A100-80GB", "mig": "2g.20gb"}).seats) == 67
