"""Whether the hall is up, and if not, what holds it back."""
