"""A folder with all the software of an event, for a venue with no internet."""
