"""The desk, which is the staff's page."""
