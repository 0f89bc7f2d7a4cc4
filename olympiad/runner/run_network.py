"""Waiting until a run's pod is closed to the network. This file runs in the seats' image.

Some network plugins, such as k3s's kube-router, apply a policy only a second or so after a pod has
started. That is long enough for a script to send the hidden data away.
"""

import os
import socket
import time

PATIENCE_SECONDS = 30
"""A pod that is open for longer is on a worker that enforces no policy. The hall reports that by
itself, and its staff may have chosen to go on, so the run does too.
"""
_CONNECT_SECONDS = 0.5


def await_closed_network() -> None:
    """Return once Kubernetes' API server cannot be reached. Every pod is told its address, and it
    was up a moment ago, or this pod would not have started.
    """
    api = os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"])
    end = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < end:
        try:
            socket.create_connection(api, _CONNECT_SECONDS).close()
        except OSError:
            return
        time.sleep(0.1)
