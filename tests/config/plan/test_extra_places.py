"""`gpu.extra`: what fits on a card, and what each extra place gets of its worker."""

from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from olympiad.components.marshal.hall_spec import fingerprints, hall_spec_of
from olympiad.config.plan.capacity import Room
from olympiad.config.plan.cautions import suggestions_for, warnings_about
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.extra_places import extra_places
from olympiad.config.stack.sections.pools import Pool
from olympiad.config.stack.sections.seats import SERVER_MEMORY, Seats
from olympiad.config.stack.values.gpus import CATALOGUE
from olympiad.config.stack.values.placements import room_beside
from olympiad.config.stack.values.quantities import GIB
from olympiad.errors import InvalidEvent
from olympiad.views.overview import as_json
from tests.events import SECRET, plan, problems

PLACEMENTS = {  # Starts and size, as `nvidia-smi mig -lgipp` gives them on an A100 or an H100.
    "1g.10gb": ((0, 1, 2, 3, 4, 5, 6), 1),
    "1g.20gb": ((0, 2, 4, 6), 2),
    "2g.20gb": ((0, 2, 4), 2),
    "3g.40gb": ((0, 4), 4),
    "4g.40gb": ((0,), 4),
    "7g.80gb": ((0,), 8),
}
WITHOUT = {"pools.a100.gpu.extra": None}


def can_be_placed(*profiles):
    """Whether a card holds so many slices of each profile, by trying every placement."""
    if sum(int(name[0]) * count for name, count in profiles) > 7:
        return False
    cards = [[]]
    for name, count in profiles:
        starts, size = PLACEMENTS[name]
        cards = [
            card + [start + part for start in chosen for part in range(size)]
            for card in cards
            for chosen in combinations(starts, count)
        ]
    return any(len(card) == len(set(card)) for card in cards)


@pytest.mark.parametrize("mig", PLACEMENTS)
def test_what_fits_is_what_a_search_of_the_cards_placements_finds(mig):
    seats = mig, CATALOGUE["A100-80GB"][mig]
    most = {name: sum(can_be_placed(seats, (name, n)) for n in range(1, 8)) for name in PLACEMENTS}
    assert room_beside("A100-80GB", mig) == {name: n for name, n in most.items() if n}


@pytest.mark.parametrize("model", CATALOGUE)
def test_every_card_has_placements_and_only_one_of_seven_parts_has_room(model):
    roomy = [mig[:2] for mig in CATALOGUE[model] if room_beside(model, mig)]
    assert roomy == (["2g", "4g"] if max(CATALOGUE[model]).startswith("7g") else [])


@pytest.mark.parametrize(
    ("gpu", "said"),
    [
        ({"extra": "2g.20gb"}, "beside 3 x 2g.20gb, A100-80GB has room for 1g.20gb or 1g.10gb, no"),
        ({"extra": "small"}, "has room for 1g.20gb or 1g.10gb, not small"),
        ({"mig": "3g.40gb"}, "2 x 3g.40gb leave no room on A100-80GB"),
        ({"mig": "1g.20gb", "extra": "1g.10gb"}, "4 x 1g.20gb leave no room"),  # Memory is gone.
        ({"mig": None}, "a card that is not cut has no extra slice"),
    ],
)
def test_a_profile_that_does_not_fit_is_refused(gpu, said):
    (problem,) = problems({f"pools.a100.gpu.{key}": value for key, value in gpu.items()})
    assert problem.startswith("pools.a100.gpu.extra: ")
    assert said in problem


def test_the_reference_event_has_22_places_at_half_speed():
    told = as_json(planned := plan())
    assert (told["extra"], told["spare"], told["suggestions"]) == (22, 0, [])
    each = {"mig": "1g.20gb", "cpu": "6", "memory": "52Gi", "stretch": 2}
    assert told["pools"][0]["extraPlace"] == each
    assert "put them on extra slices, at half speed" in warnings_about(planned)[0]
    extra = hall_spec_of(planned, Keyring(SECRET)).extra["a100"]
    assert (extra.count, extra.stretch) == (22, 2)


def test_a_full_worker_and_its_extra_place_fit_in_what_the_kernel_leaves_of_256_gi():
    assert 4 * GIB + 3 * 64 * GIB + plan().extra["a100"].memory <= 251 * GIB


def test_a_full_worker_and_its_extra_place_leave_cpu_for_the_clusters_own_pods():
    """Canal, kube-proxy, Traefik and the other daemons ask for 736m, and the GPU Operator 200m."""
    assert 250 + 736 + 200 + 3 * 8000 + plan().extra["a100"].cpu <= 32_000


@pytest.mark.parametrize(
    ("changes", "per_worker", "cpu", "memory", "stretch"),
    [
        ({"seats.cpu": 9}, 1, 3, 52, 3),
        ({"seats.cpu": 2, "seats.memory": "16Gi"}, 1, 2, 16, 2),  # Never more than a seat's own.
        ({"pools.a100.gpu.count": 2, "pools.a100.cpu": 64, "seats.memory": "34Gi"}, 2, 6.5, 20, 2),
        ({"pools.a100.gpu.count": 2, "pools.a100.cpu": 64, "seats.memory": "38Gi"}, 1, 8, 16, 2),
        ({"pools.a100.gpu.mig": "4g.40gb", "seats.count": 22}, 2, 8, 64, 4),
    ],
)
def test_the_places_share_what_a_full_worker_has_left(changes, per_worker, cpu, memory, stretch):
    each = plan(changes).extra["a100"]
    assert (each.per_worker, each.cpu, each.memory) == (per_worker, cpu * 1000, memory * GIB)
    assert each.stretch == stretch


@pytest.mark.parametrize(
    ("changes", "left"),
    [({"seats.memory": "80Gi"}, "6 CPU and 4Gi left"), ({"seats.cpu": 10}, "0 CPU and 52Gi left")],
)
def test_a_worker_with_too_little_left_is_refused_and_is_no_fault_without_the_key(changes, left):
    with pytest.raises(InvalidEvent, match=f"pools.a100.gpu.extra: .* has {left}"):
        plan(changes)
    (suggestion,) = suggestions_for(plan(changes | WITHOUT))
    assert "once seats are smaller" in suggestion


@given(st.integers(1, 8), st.integers(2, 256), st.integers(8, 2048), st.integers(500, 90_000))
def test_a_place_keeps_no_seat_out_and_holds_its_own_volumes(cards, cpu, memory, seat_mib):
    gpu = {"model": "H100", "count": cards, "mig": "2g.20gb"}
    pool = Pool(hosts="a", cpu=cpu, memory=f"{memory}Gi", gpu=gpu)
    room = Room("a", pool, seat := Seats(count=1, cpu=2, memory=f"{seat_mib}Mi"))
    assume(each := extra_places(room, "1g.20gb"))
    for part in ("cpu", "memory"):
        used = getattr(seat, part) * room.per_worker + getattr(each, part) * each.per_worker
        assert used <= getattr(pool, part) - getattr(pool.reserve, part)
    size = each.size_for(seat)
    assert size.shm_size + size.scratch_size + SERVER_MEMORY <= size.memory + 1


def test_plan_suggests_the_key_only_where_a_layout_leaves_room():
    (suggestion,) = suggestions_for(plan(WITHOUT))
    assert "Add `extra: 1g.20gb` to pools.a100.gpu to get 22 x 1g.20gb" in suggestion
    assert as_json(plan(WITHOUT))["extra"] == 0
    for mig in ("3g.40gb", None):
        assert not suggestions_for(plan(WITHOUT | {"pools.a100.gpu.mig": mig, "seats.count": 9}))


def test_the_key_changes_the_workers_and_no_seat():
    before, after = (fingerprints(plan(each), Keyring(SECRET)) for each in (WITHOUT, {}))
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {f"the worker {host}" for host in plan().workers}
