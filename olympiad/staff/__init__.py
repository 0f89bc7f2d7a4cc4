"""What the staff do to a running hall, with one folder for each kind of work."""
