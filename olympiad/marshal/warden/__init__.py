"""One on every worker. It fences its own worker when that is cut off, and rescues others' seats.

A seat must never run in two places. So a worker's seats run only while its warden hears from the
API server that they may (fence.py), and a seat that is marked to move starts elsewhere only after
longer than that permission lasts (rescue.py). No clocks have to agree. What the worker has yet to
send to the share is made harmless by the steward (steward/mover.py).
"""
