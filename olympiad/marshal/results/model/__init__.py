"""Points, ranks, medals and seals. Pure."""
