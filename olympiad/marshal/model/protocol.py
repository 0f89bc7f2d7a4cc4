"""The names, ports and codes by which the marshal is reached."""

COOKIE = "__Host-olympiad"
"""The login cookie. Its prefix makes browsers refuse it from any page but that seat's own."""
DESK_COOKIE = "__Host-olympiad-desk"
PREFIX = "/_olympiad"
"""The path that leads to the gate, on a seat's own hostname."""
STAFF_HEADER = "X-Olympiad-Staff"
WARDEN_PORT, STEWARD_PORT, METRICS_PORT = 8081, 8082, 9102

ENTRY_PREFIX = "entry-"
"""The start of the name of each ConfigMap that holds an entry on its way to the journal."""
REFUSED_STATUS = 3
"""The exit status of a command that was refused. After any other failure, it may have been done."""
INDEX = "snapshots"
"""The name of the first member of an export."""
