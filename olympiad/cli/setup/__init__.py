"""The commands that plan a hall, deploy it, and give it its tasks."""
