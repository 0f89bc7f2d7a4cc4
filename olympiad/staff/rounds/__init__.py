"""What the staff do during a round: running the clock, and looking after passwords and history."""
