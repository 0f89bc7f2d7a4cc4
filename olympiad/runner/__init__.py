"""The code that runs and scores a hand-in, inside a grading pod.

The files are mounted side by side in the seats' image, so they import each other by bare names.
"""
