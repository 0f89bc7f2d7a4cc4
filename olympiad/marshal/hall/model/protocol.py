"""The names and ports by which the marshal is reached."""

COOKIE = "__Host-olympiad"
"""The login cookie. Its prefix makes browsers refuse it from any page but that seat's own."""
BROWSER_COOKIE = "__Host-olympiad-browser"
"""This cookie tells apart two browsers that use one login. It lets nobody in."""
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
"""Grading's folder in the share's marshal/, and two folders inside it."""
LOG = "log.txt"
"""The name of the log in a grading run's folder."""
GRADING_NAMESPACE = "olympiad-grading"
SPARE_PRIORITY, HALL_PRIORITY = "olympiad-grading-spare", "olympiad-grading-hall"
"""The priority classes of a Job that gives way to every seat, and of one that displaces seats."""
SCORER = "scorer"
"""The name of the scorers' PodTemplate. `run_template` names those of grading runs."""
EXTRA = ".extra"
"""It ends the names of the PodTemplates and of the grader's lane of a pool's extra slices."""
ENDPOINT_LABEL = "olympiad/endpoint"
"""The label of a scorer's pod that names the one destination that it may reach."""
HOST_ALIASES = "olympiad/host-aliases"
"""The annotation of a PodTemplate that has each destination's address and hostnames, as JSON."""


def run_template(role: str, pool: str) -> str:
    return f"run.{role}.{pool}"
