"""Every seat at work at once, timed."""
