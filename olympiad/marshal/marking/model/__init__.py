"""The rules of marks and appeals. These modules do no input or output."""
