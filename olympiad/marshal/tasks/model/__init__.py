"""The rules for what a push holds and what seats may see. These modules do no input or output."""
