"""The rules of the clock. These modules do no input or output."""
