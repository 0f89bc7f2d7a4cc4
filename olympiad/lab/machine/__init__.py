"""What runs on the host for as long as a lab does, and everything inside it."""
