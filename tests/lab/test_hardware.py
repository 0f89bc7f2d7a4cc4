import pytest

from olympiad.errors import BadInput
from olympiad.lab.hardware import Hardware
from tests.events import plan


@pytest.mark.parametrize(
    ("cores", "gibibytes", "most"), [(1, 4, 18), (2, 23.5, 135), (64, 512, 297)]
)
@pytest.mark.parametrize("extra", [False, True])
def test_every_hall_that_is_not_refused_has_a_valid_plan(
    monkeypatch, cores, gibibytes, most, extra
):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    monkeypatch.setattr("olympiad.lab.host.memory", lambda: int(gibibytes * 2**30))
    for seats in (1, 9, 10, most):
        hardware = Hardware.for_seats(seats, extra)
        planned = plan({"pools": {"lab": hardware.pool}, "seats": hardware.seat | {"count": seats}})
        assert planned.pools[0].room.limited_by == "slices"
        places = [each.per_worker for each in planned.extra.values()]
        assert places == [hardware.cards] * hardware.extra
    assert Hardware.for_seats(9, extra).extra == extra
    with pytest.raises(BadInput, match=f"room for {most} at most"):
        Hardware.for_seats(most + 1)
