"""Every object that grows with the hall fits the cluster, at the most seats that are allowed."""

import json
import random
from dataclasses import replace
from ipaddress import IPv6Address

import pytest

from olympiad.components.marshal.hall_spec import hall_spec_data
from olympiad.config.people.seating import Person
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import make_plan
from olympiad.config.stack.sections.roles import specs_by_role
from olympiad.config.stack.sections.seats import MAX_SEATS
from olympiad.errors import BadInput
from olympiad.marshal.clock.model.seat_orders import LogOut, Move
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.model.round_record import Entered
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.hall.model.state import State
from tests.events import SECRET, event, plan, run_program

CONFIG_MAP_BYTES, ETCD_BYTES = 2**20, 1.5 * 2**20
LONGEST_DOMAIN = ".".join(["d" * 59] * 4) + "d"
ROLL, INGRESS = "ConfigMap roll", "Ingress seats"


def weight(data):
    return sum(len(f"{key}{text}".encode()) for key, text in data.items())


@pytest.fixture(scope="module")
def roll():
    """A worker for each seat, and each person with an address, extra time and long details."""
    chance = random.Random(1)
    largest = event(
        {
            "event.domain": LONGEST_DOMAIN,
            "pools.a100.hosts": f"{'w' * 58}[1:{MAX_SEATS}]",
            "roles.contestant.extraTime": "12.5%",
            "seats.count": 1,
            "network.pods": "10.64.0.0/11",
        }
    )
    largest = largest.model_copy(update={"seats": largest.seats.model_copy(update={"count": 0})})
    spec = specs_by_role(largest.seats, largest.roles)["contestant"]
    people = [
        Person(
            name="A",
            seat=number + 1,
            home=f"person-{chance.randbytes(5).hex()}",
            ip=str(IPv6Address(chance.getrandbits(128))),
            details={"": "".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(9))},
        )
        for number in range(MAX_SEATS)
    ]
    return hall_spec_data(make_plan(largest, [(each, spec) for each in people]), Keyring(SECRET))


def test_the_roll_fits_and_is_read_back_whole(roll):
    assert weight(roll) < 0.6 * CONFIG_MAP_BYTES
    spec = HallSpec.from_data(roll)
    assert len(spec.places) == len(spec.allowances) == len(spec.details) == MAX_SEATS
    assert len(spec.fingerprints) > 2 * MAX_SEATS


def test_a_roll_that_would_not_fit_is_refused_before_anything_is_deployed():
    globs = [random.Random(n).randbytes(500).hex() for n in range(2000)]
    huge = plan({"seats.count": 1, "rounds": [{"name": "a", "duration": "1h", "required": globs}]})
    with pytest.raises(BadInput, match=r"take 1\.\d MiB"):
        hall_spec_data(huge, Keyring(SECRET))


def test_the_entry_of_a_rounds_entrants_fits(roll):
    seats = {place.home: seat for seat, place in HallSpec.from_data(roll).places.items()}
    entry = Entered(round="r" * 40, seats=seats, practice=False).stored()
    assert len(json.dumps(entry)) < CONFIG_MAP_BYTES / 2


def test_log_outs_leave_room_in_the_record_for_an_order_about_every_seat(roll):
    chance, spec = random.Random(1), HallSpec.from_data(roll)
    homes = {seat: place.home for seat, place in spec.places.items()}

    def given(order):
        return {"id": chance.randbytes(16).hex(), "at": 2e9 + chance.random() * 1e6, **order}

    def with_more(state, orders):
        return replace(state, orders=(*state.orders, *map(given, orders)))

    extra = dict.fromkeys(homes.values(), 2250.0)
    starts = [{"kind": "start", "round": f"day-{n}", "allowances": extra} for n in range(4)]
    state = with_more(State(spec, ()), starts)
    while not state.is_crowded:
        some = chance.sample([*homes], 100)
        state = with_more(state, (LogOut(seat=seat, home=homes[seat]).stored() for seat in some))
    moves = [Move(seat=s, home=home, desk=s, by="ada").stored() for s, home in homes.items()]
    state = with_more(state, moves)
    assert weight(record := state.record_data()) < CONFIG_MAP_BYTES
    assert State.from_data(roll | record).orders == state.orders

    with pytest.raises(Refused, match="record is full"):
        with_more(state, moves * 3).record_data()


def test_whatever_else_grows_with_the_hall_fits_too():
    """Two small halls show what grows, and how fast, without declaring 25,000 resources."""

    def sizes(seats):
        changes = {"seats.count": seats, "pools.a100.hosts": f"w[1:{seats}]"}
        hall = run_program(changes | {"event.domain": LONGEST_DOMAIN}, preview=True)
        inputs = [each.inputs for each in hall.resources if each.type.startswith("kubernetes:")]
        return {
            f"{it['kind']} {it['metadata']['name']}": protobuf_bytes(it)
            for it in inputs
            if "kind" in it
        }

    small, large = sizes(1), sizes(3)
    growth = {name: (large[name] - small[name]) / 2 for name in small.keys() & large.keys()}
    assert growth.pop(ROLL) > 0 < growth[INGRESS]
    for name, each_seat in growth.items():
        limit = CONFIG_MAP_BYTES if name.startswith(("ConfigMap", "Secret")) else ETCD_BYTES
        assert small[name] + each_seat * MAX_SEATS < limit, name


def protobuf_bytes(value):
    """About what etcd stores: no names of fields, but a tag and a length for each."""
    if isinstance(value, dict | list):
        return 3 + sum(map(protobuf_bytes, value.values() if isinstance(value, dict) else value))
    return 2 + len(str(getattr(value, "value", value)))
