import pytest

from olympiad.config.quantities import GIB
from olympiad.config.share_size import ShareSize
from tests.events import plan

THREE_ROUNDS = {"rounds": [{"name": f"day-{n}", "duration": "5h"} for n in (1, 2, 3)]}
EXISTING = {"storage.nfs.existing": True}


@pytest.mark.parametrize(
    ("changes", "copies"), [({}, 0), (THREE_ROUNDS, 2), (EXISTING, 1), (EXISTING | THREE_ROUNDS, 3)]
)
def test_each_round_is_frozen_and_the_last_is_free_where_it_is_a_clone(changes, copies):
    size = ShareSize.of(plan({"seats.count": 10, "roles.jury.count": 1} | changes))
    assert size == ShareSize(220 * GIB, 11 * GIB, copies * 200 * GIB)


def test_in_words():
    size = ShareSize.of(plan(THREE_ROUNDS))
    assert str(size) == "4027Gi (1320Gi of homes, 66Gi of history, 2640Gi of frozen work)"
