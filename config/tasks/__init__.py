"""The tasks in the event folder: their files, their layout and their `task.yaml`."""
