"""The languages of an event: those of its people, its pages and its statements."""
