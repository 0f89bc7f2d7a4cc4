"""The names, ports and codes by which the marshal is reached."""

COOKIE = "__Host-olympiad"
"""The login cookie. Its prefix makes browsers refuse it from any page but that seat's own."""
BROWSER_COOKIE = "__Host-olympiad-browser"
"""It tells two browsers on one slip apart, and lets nobody in."""
DESK_COOKIE = "__Host-olympiad-desk"
PREFIX = "/_olympiad"
"""The path that leads to the gate, on a seat's own hostname."""
STAFF_HEADER = "X-Olympiad-Staff"
WARDEN_PORT, METRICS_PORT = 8081, 9102
PROBE_PORT = 8083
"""The gate listens there only so that a seat can be shown not to reach it."""

ENTRY_PREFIX = "entry-"
"""The start of the name of each ConfigMap that holds an entry on its way to the journal."""

GRADING_FOLDER, HAND_INS, RUNS = "grading", "hand-ins", "runs"
"""A folder of the share's marshal/, and two in it. The second is also a part of an export."""
LOG = "log.txt"
"""In a run's folder."""
GRADING_NAMESPACE = "olympiad-grading"
SPARE_PRIORITY, HALL_PRIORITY = "olympiad-grading-spare", "olympiad-grading-hall"
"""The priority classes of a Job that gives way to every seat, and of one that displaces seats."""
SCORER = "scorer"
"""The name of a PodTemplate. Those of runs are named by `run_template`."""


def run_template(role: str, pool: str) -> str:
    return f"run.{role}.{pool}"
