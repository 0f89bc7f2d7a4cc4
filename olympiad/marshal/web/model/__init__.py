"""What the gates ask of the steward for the desk. Pure."""
