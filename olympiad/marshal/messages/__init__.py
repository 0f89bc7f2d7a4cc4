"""Announcements, and the questions and calls of contestants with their answers."""
