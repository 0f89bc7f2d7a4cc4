"""The steward's part in grading: taking hand-ins, and having each run and scored in a Job."""
