name: olympiad
description: A hall of equal, isolated JupyterLab workstations for an onsite AI olympiad
runtime:
  name: python
  options:
    virtualenv: .venv
