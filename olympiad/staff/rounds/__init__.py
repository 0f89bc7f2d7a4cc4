"""The staff's operations on a running hall: its rounds, passwords, history, seats and workers."""
