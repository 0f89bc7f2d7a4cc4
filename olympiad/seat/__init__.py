"""The code and settings that run inside a seat, in its JupyterLab server.

The files are mounted side by side in the seats' image, so they import each other by bare names.
"""
