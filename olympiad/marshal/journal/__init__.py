"""The journal, which records everything that happened in the hall, and how entries reach it."""
