"""The contest's clock: the staff's orders, the schedule, and telling seats of their deadlines."""
