"""`olympiad rehearse`: putting every seat to work at once, and timing it."""
