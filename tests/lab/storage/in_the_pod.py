"""usage: in_the_pod.py PORT ARGUMENTS...

`python -m olympiad.marshal ARGUMENTS...` in the emulated machine, with the API on that port.
"""

import runpy
import sys
import urllib.request
from pathlib import Path

from olympiad.marshal import api

port = sys.argv.pop(1)
api._ACCOUNT = Path("/var/marshal")
api._server = lambda: f"http://127.0.0.1:{port}"
api._opener = urllib.request.build_opener
runpy.run_module("olympiad.marshal", run_name="__main__")
