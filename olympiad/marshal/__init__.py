"""What runs a round from inside the cluster: the gates, the steward and the wardens.

It runs on Python's stock image, so it imports only the standard library, Tornado and itself.
"""
