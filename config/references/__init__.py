"""The references in the event folder: manuals, as folders or as zips."""
