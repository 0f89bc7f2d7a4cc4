"""The second copy, as staff use it: how old it is, and making a new share of it."""
