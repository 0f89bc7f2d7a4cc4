"""The dashboards, row by row. Pure."""

from olympiad.components.monitoring import grafana as g
from olympiad.components.monitoring.rules import alerts

_FIRING = 'ALERTS{alertstate="firing"}'
_SHELTERED = 'pod:extra_slices:used{namespace="olympiad"}'


def dashboards(timezone: str, *, extra: bool = False, assistant: bool = False) -> list[g.Json]:
    """All the dashboards, for a hall that may have `extra` slices and an `assistant`."""
    others = (make(timezone) for make in (_seat, _fairness, _nodes, _runbooks))
    return [_hall(timezone, extra, assistant), *others]


def _extra_slices() -> list[list[g.Panel]]:
    runs = 'pod:extra_slices:used{namespace!="olympiad"}'
    seats = f'label_replace({_SHELTERED}, "seat", "$1", "pod", "(.+)-0")'
    in_service = "node:extra_slices:offered and on (node) node:up == 1"
    return [
        [
            g.number("Extra slices", f"sum({in_service}) or vector(0)"),
            g.number("Runs on them", f"sum({runs}) or vector(0)"),
            g.number("Seats on them", f"sum({_SHELTERED}) or vector(0)", red_from=1),
            g.table("Seats on extra slices", f"count by (seat, node) ({seats})"),
        ]
    ]


def _assistant() -> list[list[g.Panel]]:
    def each_minute(name: str) -> str:
        return f"60 * sum(rate(olympiad_assistant_{name}_total[2m]))"

    load = {
        "being written": "sum(olympiad_assistant_writing)",
        "queued": "sum(olympiad_assistant_queued)",
        "failures a minute": each_minute("failures"),
    }
    wait = f"({each_minute('wait_seconds')}) / ({each_minute('replies')})"
    return [
        [
            g.number("Assistant's servers missing", "assistant:servers:missing", red_from=1),
            g.graph("Assistant's replies", "none", load),
            g.graph("Wait for a reply to begin", "s", {"mean": wait}),
        ]
    ]


def _hall(timezone: str, extra: bool, assistant: bool) -> g.Json:
    return g.dashboard(
        "hall",
        "Hall",
        timezone,
        [
            g.number("Seats up", "sum(seat:up)"),
            g.number("Seats down", "sum(1 - seat:up)", red_from=1),
            g.number("Nodes down", "sum(1 - node:up)", red_from=1),
            g.number("Share used", "share:used:ratio", "percentunit", red_from=0.9),
        ],
        [g.lights("Seats", "seat", "seat:up", height=10)],
        *(_extra_slices() if extra else ()),
        *(_assistant() if assistant else ()),
        [g.table("Alerts; see Runbooks", f"count by (alertname, seat, node) ({_FIRING})")],
        [
            g.fullest("Fullest memory", "seat:memory:ratio"),
            g.fullest("Fullest homes", "seat:home:ratio"),
        ],
    )


def _seat(timezone: str) -> g.Json:
    def its(metric: str) -> str:
        return metric + '{seat="$seat"}'

    def graph(title: str, unit: str, metric: str) -> g.Panel:
        return g.graph(title, unit, {title: its(metric)})

    return g.dashboard(
        "seat",
        "Seat",
        timezone,
        [
            g.lights("Worker", "node", f"{its('seat:info')} * on (seat) group_left seat:up", 4),
            g.number("Restarts", its("seat:restarts:total"), red_from=1),
            g.number("Memory used", its("seat:memory:ratio"), "percentunit", red_from=0.9),
            g.number("Home used", its("seat:home:ratio"), "percentunit", red_from=0.9),
        ],
        [
            graph("CPU cores", "none", "seat:cpu:cores"),
            graph("Memory", "bytes", "seat:memory:bytes"),
            graph("Memory kills in 5 minutes", "none", "seat:memory_kills:increase5m"),
        ],
        [
            graph("GPU busy", "percentunit", "seat:gpu:ratio"),
            graph("GPU memory", "bytes", "seat:gpu_memory:bytes"),
            graph("Up", "none", "seat:up"),
        ],
        choosers=[g.chooser("seat", "seat:up")],
    )


def _fairness(timezone: str) -> g.Json:
    def each(title: str, unit: str, query: str) -> g.Panel:
        return g.graph(title, unit, {"{{seat}}": query})

    busy_clock = "seat:gpu_clock:hertz and seat:gpu:ratio > 0.1"  # An idle card slows down.
    nfs = "seat:info * on (node) group_left node:nfs_latency:seconds"
    return g.dashboard(
        "fairness",
        "Fairness",
        timezone,
        [g.text("", "Seats that get the same have lines that lie together. Look for one apart.")],
        [
            each("GPU clock, while busy", "hertz", busy_clock),
            each("Time for NFS to answer", "s", nfs),
        ],
        [
            each(
                "Time down, over the range shown",
                "s",
                "(1 - avg_over_time(seat:up[$__range])) * $__range_s",
            ),
            each("Held at the CPU limit", "percentunit", "seat:cpu_throttled:ratio"),
        ],
        [
            each("GPU busy", "percentunit", "seat:gpu:ratio"),
            each("CPU cores", "none", "seat:cpu:cores"),
        ],
    )


def _nodes(timezone: str) -> g.Json:
    def each(title: str, unit: str, query: str) -> g.Panel:
        return g.graph(title, unit, {"{{node}}": query})

    def per_card(title: str, unit: str, query: str) -> g.Panel:
        return g.graph(title, unit, {"{{node}} card {{gpu}}": query})

    idle = 'avg by (node) (rate(node_cpu_seconds_total{mode="idle"}[2m]))'
    free = "node_memory_MemAvailable_bytes / node_memory_MemTotal_bytes"
    disk = 'node_filesystem_avail_bytes{fstype=~"ext4|xfs|btrfs"} / node_filesystem_size_bytes'
    moved = "sum by (node) (rate(node_mountstats_nfs_total_{}_bytes_total[2m]))"
    return g.dashboard(
        "nodes",
        "Nodes and storage",
        timezone,
        [g.lights("Nodes", "node", "node:up", height=5)],
        [
            each("CPU used", "percentunit", f"1 - {idle}"),
            each("Memory used", "percentunit", f"1 - {free}"),
            each("Fullest disk", "percentunit", f"1 - min by (node) ({disk})"),
        ],
        [
            each("Slices missing", "none", "node:slices:missing"),
            per_card("Temperature", "celsius", "max by (node, gpu) (DCGM_FI_DEV_GPU_TEMP)"),
            per_card("Slowed by heat", "percentunit", "card:throttled:ratio"),
        ],
        [
            g.graph("Share used", "percentunit", {"share": "share:used:ratio"}),
            each("Time for NFS to answer", "s", "node:nfs_latency:seconds"),
            each("NFS traffic", "Bps", f"{moved.format('read')} + {moved.format('write')}"),
        ],
    )


def _runbooks(timezone: str) -> g.Json:
    pages = [g.text(alert["alert"], alert["annotations"]["runbook"]) for alert in alerts()]
    rows = (pages[start : start + 2] for start in range(0, len(pages), 2))
    return g.dashboard("runbooks", "Runbooks", timezone, *rows)
