"""The kinds of value that the stack file's sections share, such as addresses and durations."""
