"""The share as the steward mounts it: where things are, and how to read and write them safely."""
