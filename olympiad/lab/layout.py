"""The lab's addresses, as machine/*.sh lay them out. Only the lab itself can reach them."""

CONTROL = "10.40.0.1"
WORKERS = {f"worker-{number}": f"10.40.0.{10 + number}" for number in (1, 2, 3)}
VENUE_HOST = "10.40.1.1"
"""A machine that is no part of the cluster."""
OUTSIDE = "198.51.100.1"
"""An address that stands for the internet. The API server listens there too, so that there is
something to reach.
"""

DOMAIN = "hall.localhost"
"""Browsers take every name under .localhost to be this machine."""
