"""The Python packages and the models that a push brings to the seats."""
