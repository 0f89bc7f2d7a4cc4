"""A hall of equal, isolated JupyterLab workstations for an onsite AI olympiad."""
