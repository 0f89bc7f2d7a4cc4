"""The history of each home: snapshots, the cut at a deadline, restoring and resetting."""
