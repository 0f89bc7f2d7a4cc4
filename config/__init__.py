"""From a stack's settings to a validated `Event`, and from there to its `Plan`."""
