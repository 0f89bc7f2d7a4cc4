"""The hall, drawn: each worker with its places. Which seat lands where is up to the scheduler."""

from collections.abc import Iterator
from itertools import cycle
from math import ceil
from xml.etree.ElementTree import Element, SubElement, tostring

from rich.columns import Columns
from rich.console import Group
from rich.text import Text

from olympiad.config.plan.seat_plan import Plan, PoolPlan

_PLACES = {  # Its character and its colour.
    "seat": ("■", "#2563eb"),
    "borrowed": ("▣", "#d97706"),
    "spare": ("□", "#16a34a"),
    "extra slice": ("▪", "#9333ea"),
    "unusable slice": ("·", "#9ca3af"),
}
_CELL, _GAP, _WIDTH = 26, 8, 960


def workers_of(pool: PoolPlan) -> dict[str, list[str]]:
    """The kind of each place on each worker, with the seats spread evenly."""
    room = pool.room
    borrowed = min(pool.borrowed, pool.spare)
    kinds = ["seat"] * pool.seats + ["borrowed"] * borrowed + ["spare"] * (pool.spare - borrowed)
    workers: dict[str, list[str]] = {host: [] for host in room.pool.hosts}
    for kind, places in zip(kinds, cycle(workers.values()), strict=False):
        places.append(kind)
    idle = room.allowed_by.get("slices", room.per_worker) - room.per_worker
    extra = pool.extra.per_worker if pool.extra else 0
    idle += room.pool.gpu.extra_slices - extra if room.pool.gpu else 0
    rest = ["extra slice"] * extra + ["unusable slice"] * idle
    return {host: places + rest for host, places in workers.items()}


def as_text(plan: Plan) -> Group:
    def marks(kinds: list[str]) -> Iterator[tuple[str, str]]:
        return (_PLACES[kind] for kind in kinds)

    pools = [
        Columns(
            [Text.assemble(f"{host} ", *marks(kinds)) for host, kinds in workers_of(pool).items()],
            padding=(0, 3),
        )
        for pool in plan.pools
    ]
    legend = (Text.assemble(_PLACES[kind], f" {kind}") for kind in _kinds_in(plan))
    return Group(*pools, Text("   ").join(legend))


def as_svg(plan: Plan) -> str:
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    SubElement(svg, "rect", width="100%", height="100%", fill="white")

    def write(x: int, y: int, size: int, text: str) -> None:
        SubElement(svg, "text", {"x": f"{x}", "y": f"{y}", "font-size": f"{size}"}).text = text

    def box(x: int, y: int, width: int, height: int, stroke: str, fill: str) -> None:
        place = {"x": x, "y": y, "width": width, "height": height, "rx": 4}
        SubElement(svg, "rect", {k: str(v) for k, v in place.items()}, stroke=stroke, fill=fill)

    def cell(x: int, y: int, kind: str) -> None:
        colour = _PLACES[kind][1]
        width = (_CELL - 4) // (2 if kind == "extra slice" else 1)
        box(x, y, width, _CELL - 4, colour, "white" if kind == "spare" else colour)

    write(
        20,
        36,
        20,
        f"{plan.event.about.name}: {plan.headline}",
    )
    for place, kind in enumerate(_kinds_in(plan)):
        cell(20 + place * 120, 52, kind)
        write(48 + place * 120, 68, 13, kind)
    top = 84
    for pool in plan.pools:
        workers = workers_of(pool)
        extra = f"; extra: {pool.extra}" if pool.extra else ""
        title = f"Pool {pool.room.name}: {pool.room.pool.gpu or 'no GPU'} a seat{extra}"
        write(20, top + 26, 15, title)
        places = max(map(len, workers.values()))
        across = min(places, 14)
        width = max(across * _CELL, 7 * max(map(len, workers))) + 2 * _GAP
        height = ceil(places / across) * _CELL + 30
        a_row = max(1, (_WIDTH - 40) // (width + _GAP))
        for index, (host, kinds) in enumerate(workers.items()):
            x, y = 20 + index % a_row * (width + _GAP), top + 38 + index // a_row * (height + _GAP)
            box(x, y, width, height, "#9ca3af", "#f3f4f6")
            write(x + _GAP, y + 17, 12, host)
            for place, kind in enumerate(kinds):
                cell(x + _GAP + place % across * _CELL, y + 26 + place // across * _CELL, kind)
        top += 38 + ceil(len(workers) / a_row) * (height + _GAP)
    svg.set("viewBox", f"0 0 {_WIDTH} {top + 12}")
    return tostring(svg, encoding="unicode")


def _kinds_in(plan: Plan) -> list[str]:
    used = {kind for pool in plan.pools for kinds in workers_of(pool).values() for kind in kinds}
    return [kind for kind in _PLACES if kind in used]
