"""As much of Grafana's dashboard format as ours need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

_WIDTH = 24
_PROMETHEUS = {"type": "prometheus", "uid": "prometheus"}


@dataclass(frozen=True)
class Panel:
    body: Json = field(repr=False)
    height: int


def graph(title: str, unit: str, queries: Mapping[str, str]) -> Panel:
    """A time-series panel. `queries` are by legend."""
    options = {"legend": {"showLegend": True}, "tooltip": {"mode": "multi", "sort": "desc"}}
    return Panel(_drawn("timeseries", title, queries, {"unit": unit, "min": 0}, options), 8)


def number(title: str, query: str, unit: str = "none", red_from: float | None = None) -> Panel:
    defaults = {"unit": unit, "thresholds": _colours("green", red_from, "red")}
    return Panel(_drawn("stat", title, {title: query}, defaults, {"graphMode": "none"}), 4)


def lights(title: str, label: str, query: str, height: int) -> Panel:
    """A tile for each series, green at 1 and red at 0."""
    defaults = {"thresholds": _colours("red", 1, "green")}
    options = {"colorMode": "background", "graphMode": "none", "textMode": "name"}
    return Panel(_drawn("stat", title, {f"{{{{{label}}}}}": query}, defaults, options), height)


def fullest(title: str, ratio: str) -> Panel:
    defaults = {"unit": "percentunit", "min": 0, "max": 1}
    defaults |= {"thresholds": _colours("green", 0.9, "red")}
    queries, options = {"{{seat}}": f"sort_desc(topk(10, {ratio}))"}, {"orientation": "horizontal"}
    return Panel(_drawn("bargauge", title, queries, defaults, options), 9)


def table(title: str, query: str) -> Panel:
    """A row for each series, with its labels as columns."""
    body = _drawn("table", title, {"": query}, {"noValue": "None"}, {})
    body["targets"][0]["format"] = "table"
    hide = {"id": "organize", "options": {"excludeByName": {"Time": True, "Value": True}}}
    return Panel(body | {"transformations": [hide]}, 6)


def text(title: str, markdown: str) -> Panel:
    options = {"mode": "markdown", "content": markdown}
    return Panel({"type": "text", "title": title, "options": options}, 5)


def chooser(label: str, metric: str) -> Json:
    query = f"label_values({metric}, {label})"
    return {"type": "query", "name": label, "datasource": _PROMETHEUS, "query": query} | {
        "refresh": 2,  # Refresh the choices whenever the time range moves.
        "sort": 3,  # Sort them by number.
    }


def dashboard(
    uid: str, title: str, timezone: str, *rows: Sequence[Panel], choosers: Sequence[Json] = ()
) -> Json:
    panels: list[Json] = []
    top = 0
    for row in rows:
        width, height = _WIDTH // len(row), max(panel.height for panel in row)
        for place, panel in enumerate(row):
            position = {"x": place * width, "y": top, "w": width, "h": height}
            panels.append(panel.body | {"id": len(panels) + 1, "gridPos": position})
        top += height
    return {
        "uid": uid,
        "title": title,
        "tags": ["olympiad"],
        "timezone": timezone,
        "schemaVersion": 39,
        "editable": False,
        "refresh": "15s",
        "time": {"from": "now-1h", "to": "now"},
        "links": [{"type": "dashboards", "tags": ["olympiad"], "keepTime": True}],
        "templating": {"list": list(choosers)},
        "panels": panels,
    }


def _drawn(
    kind: str, title: str, queries: Mapping[str, str], defaults: Json, options: Json
) -> Json:
    over_time = kind == "timeseries"
    targets = [
        {"refId": chr(ord("A") + place), "expr": query, "legendFormat": legend}
        | {"range": over_time, "instant": not over_time}
        for place, (legend, query) in enumerate(queries.items())
    ]
    return {
        "type": kind,
        "title": title,
        "datasource": _PROMETHEUS,
        "targets": targets,
        "fieldConfig": {"defaults": defaults, "overrides": []},
        "options": options,
    }


def _colours(below: str, value: float | None, above: str) -> Json:
    steps = [{"color": below, "value": None}, {"color": above, "value": value}]
    return {"mode": "absolute", "steps": steps[: 1 if value is None else 2]}
