"""What the organiser writes: the stack file, the roster and the tasks.

The stack file is validated into an `Event`, from which the `Plan` of the seats is worked out.
"""
