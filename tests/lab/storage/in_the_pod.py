"""usage: in_the_pod.py PORT ARGUMENTS...

`python -m olympiad.marshal ARGUMENTS...` in the emulated machine, with the API on that port.
"""

import runpy
import sys
import urllib.request
from pathlib import Path

from olympiad.marshal import kube

port = sys.argv.pop(1)
kube._ACCOUNT = Path("/var/marshal")
kube._server = lambda: f"http://127.0.0.1:{port}"
kube._opener = urllib.request.build_opener
runpy.run_module("olympiad.marshal", run_name="__main__")
