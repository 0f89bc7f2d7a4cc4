"""The format of snapshots and the rules for late work. These modules do no input or output."""
