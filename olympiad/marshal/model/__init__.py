"""The clock, the journal and the stored formats.

Both the organiser's machine and the cluster run this code. It does no input or output, and imports
only the standard library.
"""
