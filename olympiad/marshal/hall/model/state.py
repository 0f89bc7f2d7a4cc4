"""The hall's state: the `HallSpec` that Pulumi writes, and the record of orders and schedule."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from olympiad.marshal.clock.model.clock import Clock, Order
from olympiad.marshal.clock.model.orders import read_order
from olympiad.marshal.clock.model.schedule import Schedule
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.model.config_map_text import MOST_BYTES, MOST_PLAIN_BYTES, pack, unpack
from olympiad.marshal.hall.model.hall_spec import Extra, HallSpec, Sizes
from olympiad.marshal.hall.model.kube_objects import Object

LABEL = "olympiad/marshal"
HALL_SPEC, RECORD = "roll", "record"
"""The names of the two ConfigMaps. `RECORD` is also the key under which the orders are stored."""
WITHDRAWN = "olympiad/withdrawn-"
"""The record has an annotation of this prefix and an order's id if that order must no longer be
added.
"""
SEATS_AWAITED = "olympiad/seats-awaited"
"""The record's annotation for when an order last waited for seats that had no place to run. Grading
then frees the places that it took.
"""
_SCHEDULE = "schedule"
_MOST_ORDER_BYTES = MOST_BYTES - 2**16
"""The most room that the orders may take in the record. The rest is for the schedule."""
_CROWDED_ORDERS = 10_000


def stored_orders(orders: Sequence[Order]) -> str:
    """The orders as the record holds them. Compressed, it has room for about 25,000."""
    text = json.dumps(orders)
    if len(stored := text if len(text) <= MOST_PLAIN_BYTES else pack(text)) > _MOST_ORDER_BYTES:
        raise Refused(f"the hall's record is full, at {len(orders):,} orders")
    return stored


@dataclass(frozen=True)
class State:
    spec: HallSpec
    orders: tuple[Order, ...]
    schedule: Schedule = field(default_factory=Schedule)

    @classmethod
    def of(cls, config_maps: Mapping[str, Object]) -> "State | None":
        if not {HALL_SPEC, RECORD} <= config_maps.keys():
            return None
        return cls.from_data(config_maps[HALL_SPEC]["data"] | config_maps[RECORD]["data"])

    @classmethod
    def from_data(cls, data: Mapping[str, str]) -> "State":
        """The state in the data of both ConfigMaps."""
        schedule = Schedule.loads(data.get(_SCHEDULE, "{}"))
        orders = tuple(json.loads(unpack(data[RECORD])))
        return cls(HallSpec.from_data(data), orders, schedule)

    def record_data(self) -> dict[str, str]:
        return {RECORD: stored_orders(self.orders), _SCHEDULE: self.schedule.dumps()}

    @cached_property
    def planned(self) -> Clock:
        """The clock after the orders, with every start that the stack file names."""
        return Clock.of(self.spec.rounds, self.orders, self.spec.allowances)

    @cached_property
    def recorded(self) -> Clock:
        """The clock after the orders, with only the scheduled starts that will be obeyed.

        A hall whose spec has version 1 keeps no schedule, and obeys them all.
        """
        return self.planned if self.spec.version == 1 else self.schedule.applied_to(self.planned)

    @cached_property
    def sheltered(self) -> dict[str, tuple[Extra, Sizes]]:
        """The seats that the staff have put on extra slices, each with its place."""
        return {
            seat: (self.spec.extra[place.pool], sizes)
            for seat, place in self.spec.places.items()
            if place.home in self.planned.sheltered and (sizes := self.spec.sizes(seat))
        }

    def extra_places(self, pool: str) -> int:
        """How many of a pool's extra places have neither a seat nor the assistant's model."""
        taken = sum(self.spec.places[seat].pool == pool for seat in self.sheltered)
        taken += self.spec.assistant.on_extra.get(pool, 0) if self.spec.assistant else 0
        return max(0, extra.count - taken) if (extra := self.spec.extra.get(pool)) else 0

    def clock(self, now: float) -> Clock:
        return self.recorded.at(now)

    def at(self, now: float) -> "State":
        """The state with the orders that the schedule has made due."""
        due = self.recorded.due(now)
        return replace(self, orders=(*self.orders, due)).at(now) if due else self

    def obey(self, order: Order, now: float) -> "State":
        """Return the state with a new order, or raise `Refused`."""
        if self.schedule.reset and read_order(order).reads_homes:
            raise Declined("being reset", "the homes are being reset; wait for that to end")
        order = {"id": uuid.uuid4().hex, "at": now, **order}
        self.planned.obey(order)
        return replace(self, orders=(*self.orders, order))

    @property
    def is_crowded(self) -> bool:
        """Whether the record is so full that the remaining room is kept for the staff's orders.

        A contestant's log-out is an order too, and many of those could otherwise fill the record.
        """
        return len(self.orders) >= _CROWDED_ORDERS

    def has(self, order_id: str) -> bool:
        return any(order.get("id") == order_id for order in self.orders)

    def with_schedule(self, schedule: Schedule) -> "State":
        return replace(self, schedule=schedule)
