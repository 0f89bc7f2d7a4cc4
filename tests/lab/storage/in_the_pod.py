"""usage: in_the_pod.py PROGRAM

`python -m olympiad.marshal PROGRAM` in the emulated machine, with the API server on port 6443.
There is no gate, so the steward takes the orders. Each of its worker processes imports this again.
"""

import runpy
import urllib.request
from pathlib import Path

from olympiad.marshal import kube, steward
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.clock.ordering import give_order

kube._ACCOUNT = Path("/var/marshal")
kube._server = lambda: "http://127.0.0.1:6443"
kube._opener = urllib.request.build_opener

if __name__ == "__main__":
    steward.ROUTES.append(GiveOrder.handled_by(give_order))
    runpy.run_module("olympiad.marshal", run_name="__main__")
