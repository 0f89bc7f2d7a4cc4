"""The rulebook, the table that follows from it, and the seals on that table."""
