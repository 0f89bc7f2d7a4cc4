"""What references there are, and who may read them. These modules do no input or output."""
