"""The wall, which is the clock that the whole hall sees."""
