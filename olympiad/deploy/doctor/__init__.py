"""A read-only look at every host, before anything is installed or at any time after."""
