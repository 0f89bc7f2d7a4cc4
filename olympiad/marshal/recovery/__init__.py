"""Recovering from a lost worker or a lost share."""
