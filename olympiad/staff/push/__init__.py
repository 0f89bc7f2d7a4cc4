"""Tasks, data, packages and models, from the event folder to the share."""
