"""The manuals that contestants may read, which are served from a host of their own."""
