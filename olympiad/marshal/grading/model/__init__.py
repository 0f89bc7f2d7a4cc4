"""The rules of grading and ranking. These modules do no input or output."""
