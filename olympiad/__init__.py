"""A hall of equal, isolated JupyterLab workstations for an onsite AI olympiad."""

from olympiad import aliases

aliases.install()
