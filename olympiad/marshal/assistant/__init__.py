"""The assistant: a language model for the seats, behind a proxy that keeps the rules."""
