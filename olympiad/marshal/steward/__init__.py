"""The one process that has the share: history, deadlines, tasks and the journal."""
