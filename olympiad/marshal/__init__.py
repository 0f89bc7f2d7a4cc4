"""What runs a round from inside the cluster: the gate, and the steward of the homes.

It runs on the seats' image, so it imports only the standard library, Tornado and itself.
"""
