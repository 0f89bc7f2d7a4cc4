"""Reaching a seat as its contestant does, over HTTPS."""
