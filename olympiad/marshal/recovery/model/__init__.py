"""The rules for outages and for moving seats. These modules do no input or output."""
