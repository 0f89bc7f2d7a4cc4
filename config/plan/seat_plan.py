"""The seat plan: which seats exist, where each answers and which pool it runs in. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from olympiad.config.languages.translations import Statement
from olympiad.config.people.seating import Person
from olympiad.config.people.seating import seat_id as seat_id
from olympiad.config.people.seating_changes import Change
from olympiad.config.plan.assistant_places import ServerPlaces, chosen
from olympiad.config.plan.capacity import Allotment, Demand, Room, unnamed_demands
from olympiad.config.plan.extra_places import ExtraPlaces, extra_places, too_little_left
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.pools import Gpu
from olympiad.config.stack.sections.roles import CONTESTANT, RoleSpec
from olympiad.config.stack.sections.seats import MAX_SEATS
from olympiad.config.stack.values.environment import values_of
from olympiad.errors import BadInput, InvalidEvent, Problem
from olympiad.marshal.hall.model.hall_spec import Allowance
from olympiad.marshal.results.model.rulebook import Category, Rulebook
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.marshal.web.model.phrasebook import Texts, digest_of
from olympiad.prose import counted, listed


@dataclass(frozen=True)
class Seat:
    id: str
    spec: RoleSpec
    pool: str
    gpu: Gpu | None
    hostname: str
    url: str
    home: str
    """The name of the seat's folder under homes/. The seat's password derives from it too."""
    name: str | None = None
    """The name of the person who has the seat. It is never sent to the cluster."""
    ip: str = ""
    """The only address or network from which the seat can be used, or empty for no such limit."""
    cells: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    """The values that the roster gives to the seat's variables, by variable.

    They may be secrets.
    """
    details: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What is shown beside the person's name, such as their code, by the roster's heading."""
    extra_time: Allowance | None = None
    """The extra time that the seat has in every round."""
    surname: str = ""
    """The person's surname, if the roster has a column for that."""
    language: str = ""
    """The code of the person's language, if the roster gives one."""

    @property
    def environment(self) -> dict[str, str]:
        return values_of(self.spec.each.env, self.cells)

    @property
    def role(self) -> str:
        return self.spec.role


@dataclass(frozen=True)
class PoolPlan:
    room: Room
    seats: int
    """The number of places that guaranteed seats take."""
    borrowed: int
    serving: int = 0
    """The number of spare places that the assistant's servers have, until a seat needs them."""

    @property
    def spare(self) -> int:
        return self.room.capacity - self.seats

    @property
    def free(self) -> int:
        """The number of spare places that neither a seat nor the assistant borrows."""
        return max(0, self.spare - self.borrowed - self.serving)

    @property
    def stranded(self) -> int:
        """The number of seats that would have nowhere to go if one worker were lost."""
        return min(self.seats, max(0, self.room.per_worker - self.spare))

    @property
    def extra(self) -> ExtraPlaces | None:
        gpu = self.room.pool.gpu
        return extra_places(self.room, gpu.extra if gpu else None)


@dataclass(frozen=True)
class Unseated:
    name: str
    why: str


@dataclass(frozen=True)
class Task:
    round: str
    name: str
    rules: TaskRules | None = None
    """The rules from the task's task.yaml, or None if the task is not graded."""
    statement: Statement | None = None


@dataclass(frozen=True)
class Plan:
    event: Event
    pools: tuple[PoolPlan, ...]
    seats: tuple[Seat, ...]
    unseated: tuple[Unseated, ...] = ()
    remarks: tuple[str, ...] = ()
    """Warnings about the roster and the tasks."""
    tasks: tuple[Task, ...] = ()
    """The event's tasks. This is empty until `with_tasks` has read them."""
    changes: tuple[Change, ...] = ()
    """How the seating has changed since the last deployment.

    Before the first deployment, these are the changes since the roster was last read.
    """
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The purposes for which each column of the roster is read, by heading.

    An unread column has none.
    """
    categories: Mapping[str, Category] = field(default_factory=dict, hash=False)
    """The division of each contestant on the roster, and whether they are official, by home."""
    languages: Mapping[str, Texts] = field(default_factory=dict, hash=False, repr=False)
    """The texts that the event folder adds to the pages and slips, by their language's code."""
    servers: tuple[ServerPlaces, ...] = ()
    """Where the assistant's model is served."""

    @property
    def capacity(self) -> int:
        return sum(pool.room.capacity for pool in self.pools)

    @property
    def spare(self) -> int:
        """The number of spare places.

        It includes borrowed ones, since a guaranteed seat can take those.
        """
        return sum(pool.spare for pool in self.pools)

    @property
    def extra(self) -> dict[str, ExtraPlaces]:
        """The extra places of each pool that has some."""
        return {pool.room.name: places for pool in self.pools if (places := pool.extra)}

    @property
    def serving_on_extra(self) -> dict[str, int]:
        """By pool, the number of extra places that the assistant's servers have."""
        return {each.pool: each.count for each in self.servers if each.is_extra}

    def has_room_for_grading(self, pool: PoolPlan) -> bool:
        """Whether a hand-in can be run in that pool while all the seats are."""
        extra = pool.extra.count if pool.extra else 0
        return bool(pool.free or extra > self.serving_on_extra.get(pool.room.name, 0))

    def on_extra(self, seat: Seat) -> Seat | None:
        """That seat with the GPU, CPU and memory of an extra place, if its pool has any."""
        if not (places := self.extra.get(seat.pool)):
            return None
        spec = replace(seat.spec, each=places.size_for(seat.spec.each))
        return replace(seat, gpu=places.gpu, spec=spec)

    @property
    def headline(self) -> str:
        lent = sum(min(pool.borrowed, pool.spare) for pool in self.pools)
        return (
            f"{counted(len(self.seats), 'seat')}, {self.spare} spare"
            + f" ({lent} borrowed)" * bool(lent)
        )

    @property
    def disk(self) -> int:
        """The bytes that all homes together may fill."""
        return sum(seat.spec.each.disk for seat in self.seats)

    @property
    def workers(self) -> dict[str, str]:
        """The pool of every worker that may run a seat."""
        return {host: pool.room.name for pool in self.pools for host in pool.room.pool.hosts}

    @property
    def roles(self) -> dict[str, RoleSpec]:
        """The specs of the roles that at least one seat has, by name."""
        return {seat.role: seat.spec for seat in self.seats}

    @property
    def contestants_gpus(self) -> list[str]:
        """The kinds of GPU that contestants get, in words."""
        return sorted({str(s.gpu or "no GPU") for s in self.seats if s.role == CONTESTANT})

    @property
    def allowances(self) -> dict[str, Allowance]:
        """The extra time of each timed seat that has any, by home."""
        return {s.home: s.extra_time for s in self.seats if s.extra_time and s.spec.timed}

    @property
    def spoken(self) -> dict[str, str]:
        """The code of the language of each person who has one, by home."""
        return {seat.home: seat.language for seat in self.seats if seat.language}

    @property
    def languages_digest(self) -> str:
        return digest_of(self.languages) if self.languages else ""

    @property
    def rulebook(self) -> Rulebook:
        return self.event.results.rulebook(self.categories)

    @property
    def statements(self) -> list[Statement]:
        return [task.statement for task in self.tasks if task.statement]

    def lacking(self, statement: Statement) -> list[Seat]:
        """The contestants who have a language, and no version of that statement in it."""
        lacked = {code for code in {*self.spoken.values()} if not statement.version_for(code)}
        return [seat for seat in self.seats if seat.spec.timed and seat.language in lacked]

    def chosen(self, given: Sequence[str] | None) -> tuple[Seat, ...]:
        """The seats that are named, or all if none is."""
        return tuple(dict.fromkeys(map(self.seat, given))) if given else self.seats

    def seat(self, given: str) -> Seat:
        """The seat with that id or number."""
        wanted = seat_id(int(given)) if given.isdecimal() else given.lower()
        if found := next((seat for seat in self.seats if seat.id == wanted), None):
            return found
        raise BadInput(f"there is no {wanted}; the seats are {listed(s.id for s in self.seats)}")


def make_plan(event: Event, people: Sequence[tuple[Person, RoleSpec]] = ()) -> Plan:
    """Give each seat its pool and its address.

    Adding seats at the end changes nothing about the seats before them.
    """
    owners = {seat_id(person.seat): person for person, _ in people}
    demands = [Demand(seat_id(person.seat), spec, person.pool) for person, spec in people]
    demands += unnamed_demands(event.seats, event.roles)
    if len(demands) > MAX_SEATS:
        total = f"the hall would have {len(demands):,} seats in all, and {MAX_SEATS:,} is the limit"
        raise InvalidEvent([Problem("roles", total)])
    allotment = Allotment(event.pools, demands)
    if allotment.shortage:
        raise InvalidEvent([Problem("seats.roster", allotment.shortage)])

    def seat(demand: Demand) -> Seat:
        pool, owner = allotment.pool_of[demand.seat], owners.get(demand.seat)
        hostname = f"{demand.seat}.{event.about.domain}"
        return Seat(
            id=demand.seat,
            spec=demand.spec,
            pool=pool,
            gpu=event.pools[pool].gpu,
            hostname=hostname,
            url=event.about.url(hostname),
            home=owner.home if owner else demand.seat,
            name=owner.name if owner else None,
            ip=owner.ip if owner else "",
            details=owner.details if owner else {},
            extra_time=demand.spec.extra_time,
        )

    pools = (
        PoolPlan(room, allotment.guaranteed[name], allotment.borrowed[name])
        for name, room in allotment.rooms.items()
    )
    plan = Plan(event, tuple(pools), tuple(map(seat, demands)))
    if len(plan.contestants_gpus) > 1 and not plan.roles[CONTESTANT].each.pool:
        what = (
            f"contestants would get unequal GPUs: {listed(plan.contestants_gpus)}. Name the pools "
            "of one kind here or, if you mean them to differ, all of them"
        )
        raise InvalidEvent([Problem("seats.pool", what)])
    for each in plan.pools:
        if (gpu := each.room.pool.gpu) and gpu.extra and not each.extra:
            what = f"{too_little_left(each.room)}; give each seat less, or remove this"
            raise InvalidEvent([Problem(f"pools.{each.room.name}.gpu.extra", what)])
    return _with_the_assistant(plan)


def _with_the_assistant(plan: Plan) -> Plan:
    if not (assistant := plan.event.assistant) or assistant.url:
        return plan
    offered = []
    for pool in plan.pools:
        name, gpu, size = pool.room.name, pool.room.pool.gpu, pool.room.size
        offered.append(ServerPlaces(name, False, pool.free, gpu, size.cpu, size.memory))
        if it := pool.extra:
            offered.append(ServerPlaces(name, True, it.count, it.gpu, it.cpu, it.memory))
    servers = tuple(chosen(assistant, offered))
    spare = {each.pool: each.count for each in servers if not each.is_extra}
    pools = tuple(replace(each, serving=spare.get(each.room.name, 0)) for each in plan.pools)
    return replace(plan, pools=pools, servers=servers)
