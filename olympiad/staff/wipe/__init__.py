"""Clearing borrowed hosts of the event, once its work is safe elsewhere."""
