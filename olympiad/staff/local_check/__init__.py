"""`olympiad task check --local`: grading a task's own files on its author's machine, with no hall.

The steward's models say what is run and what that comes to, and the programs are those of a grading
pod. Processes stand in for its containers, and links for its mounts.
"""
