"""The commands for the day of the contest: checking, running rounds and helping seats."""
