"""Grading, from the organiser's side. The steward does the work: these ask for it, and watch."""
