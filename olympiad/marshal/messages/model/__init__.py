"""The rules for messages. These modules do no input or output."""
