"""Everything that turns a plan into a running hall."""
