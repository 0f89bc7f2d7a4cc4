"""The go or no-go: every seat, tried as its contestant will use it."""
