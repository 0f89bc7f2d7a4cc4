"""What is left when the cluster is gone: the collected work, and a report on it."""
