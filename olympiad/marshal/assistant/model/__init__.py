"""The assistant's rules and formats. Pure."""
