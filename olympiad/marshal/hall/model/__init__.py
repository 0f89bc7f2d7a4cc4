"""The hall's stored state, names and keys. These modules do no input or output."""
