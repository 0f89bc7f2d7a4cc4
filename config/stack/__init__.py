"""The stack file: reading it, and checking it as a whole."""
