"""The journal's format and its kinds of entry. These modules do no input or output."""
