"""Receiving a push of tasks and data, and releasing each round's tasks to the seats."""
