"""Code that is sent to a seat's kernel. It needs only the standard library."""
