import pytest
from hypothesis import given
from hypothesis import strategies as st

from olympiad.config.plan.cautions import warnings_about
from olympiad.errors import InvalidEvent
from tests.events import plan

CPU_POOL = {"hosts": "cpu[1:2]", "cpu": 32, "memory": "256Gi"}


def test_the_reference_event_is_full_and_says_so():
    venue = plan()
    assert (len(venue.seats), venue.capacity, venue.spare) == (66, 66, 0)
    assert venue.seats[6].url == "https://seat-07.hall.example.org"
    (warning,) = warnings_about(venue)
    assert "Losing one worker of pool a100 would strand 3 seats" in warning


@pytest.mark.parametrize(("count", "stranded"), [(63, 0), (64, 1), (65, 2)])
def test_spare_slices_cover_a_lost_worker(count, stranded):
    planned = plan({"seats.count": count})
    assert planned.pools[0].stranded == stranded
    assert any("strand" in warning for warning in warnings_about(planned)) == bool(stranded)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"seats.cpu": 12}, "runs out of CPU with 1 slice unused"),
        ({"seats.image": "jupyter/base-notebook"}, "no fixed tag"),
        ({"seats.image": "registry:5000/seat:latest"}, "no fixed tag"),
        ({"storage": {"hostPath": "/srv/x"}}, "a folder of one machine"),
        ({"cluster.rke2.servers": "192.0.2.101"}, "share their machine with the control plane"),
        ({"pools.cpu": CPU_POOL, "seats.pool": ["cpu", "a100"]}, "Seats are not equal"),
    ],
)
def test_warned(changes, words):
    assert any(words in warning for warning in warnings_about(plan({"seats.count": 10} | changes)))


def test_nobody_gets_a_seat_without_a_gpu_because_the_slices_ran_out():
    with pytest.raises(InvalidEvent, match="room for 66"):
        plan({"pools.cpu": CPU_POOL, "seats.count": 67})


def test_a_hall_may_have_no_gpu_at_all():
    planned = plan({"pools": {"cpu": CPU_POOL}, "seats.count": 6})
    assert ({seat.gpu for seat in planned.seats}, planned.capacity) == ({None}, 6)


pools = st.dictionaries(
    st.sampled_from("abc"),
    st.tuples(st.integers(1, 20), st.integers(1, 8), st.integers(9, 200), st.integers(68, 2000)),
    min_size=1,
)


@given(pools, st.data())
def test_no_worker_is_overcommitted_and_no_seat_depends_on_the_count(sizes, data):
    described = {
        name: {
            "hosts": f"{name}[1:{workers}]",
            "cpu": cpu,
            "memory": f"{memory}Gi",
            "gpu": {"model": "H100", "count": cards, "mig": "3g.40gb"},
        }
        for name, (workers, cards, cpu, memory) in sizes.items()
    }
    room = {
        name: workers * min(cards * 2, (cpu - 1) // 8, (memory - 4) // 64)
        for name, (workers, cards, cpu, memory) in sizes.items()
    }
    full = plan({"pools": described, "seats.count": sum(room.values())})
    assert {name: sum(seat.pool == name for seat in full.seats) for name in room} == room
    assert len({seat.hostname for seat in full.seats}) == len(full.seats)

    count = data.draw(st.integers(1, len(full.seats)))
    assert plan({"pools": described, "seats.count": count}).seats == full.seats[:count]
    with pytest.raises(InvalidEvent):
        plan({"pools": described, "seats.count": len(full.seats) + 1})


def test_the_limit_on_seats_is_on_those_of_all_roles_together():
    large = {"pools.cpu": CPU_POOL | {"hosts": "cpu[1:60]", "cpu": 256}, "seats.pool": "cpu"}
    large |= {"seats.cpu": 1, "seats.memory": "2Gi"}
    assert len(plan(large | {"seats.count": 4999, "roles.jury.count": 1}).seats) == 5000
    with pytest.raises(InvalidEvent, match="5,001 seats in all, and 5,000 is the limit"):
        plan(large | {"seats.count": 5000, "roles.jury.count": 1})
