"""Taking a hand-in from a seat to the share, and telling its contestant the result."""
