"""Cutting a seat's open connections from outside it, at a pause or a new password.

The seat's own server does so too, but a contestant can stop that, or hand a connection to another
process. So a warden takes a copy of each socket that the pod's processes hold, and shuts it.
"""

import ctypes
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.clock.model.orders import LAG_SECONDS, read_order
from olympiad.marshal.hall.model.hall_spec import SEAT_PORT
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, SEAT_PODS, Object
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.recovery.freezer import Freezer

_PIDFD_OPEN, _PIDFD_GETFD = 434, 438
_libc = ctypes.CDLL(None)


class Disconnector:
    def __init__(self, worker: str, freezer: Freezer) -> None:
        self._worker, self._freezer = worker, freezer
        self._state: State | None = None
        self._uids: dict[str, str] = {}
        self._obeyed: int | None = None

    def start(self) -> None:
        kube.follow(CONFIG_MAPS, self._hear_state, f"{LABEL}=state")
        kube.follow(SEAT_PODS, self._hear_pods, fields=f"spec.nodeName={self._worker}")
        kube.keep_doing(self.obey, pause=0.1)

    def obey(self) -> None:
        """Cut the connections that new orders call for. Orders from before this warden started cut
        nothing.
        """
        if not (state := self._state):
            return
        settled = sum(time.time() > order["at"] + LAG_SECONDS for order in state.orders)
        new = [read_order(order) for order in state.orders[self._obeyed or 0 : settled]]
        is_first, self._obeyed = self._obeyed is None, settled
        for seat, uid in () if is_first or not new else self._uids.items():
            place = state.spec.places.get(seat)
            if place and any(each.cuts_connections(place.home, place.timed) for each in new):
                for pid in self._freezer.processes(uid):
                    disconnect(pid, SEAT_PORT)

    def _hear_state(self, config_maps: dict[str, Object]) -> None:
        self._state = State.of(config_maps)

    def _hear_pods(self, pods: dict[str, Object]) -> None:
        self._uids = {name.removesuffix("-0"): pod["metadata"]["uid"] for name, pod in pods.items()}


def disconnect(pid: int, port: int) -> None:
    """Shut the connections that a process has accepted at that port. It needs Linux 5.6."""
    if (process := _libc.syscall(_PIDFD_OPEN, pid, 0)) < 0:
        return
    try:
        with suppress(FileNotFoundError, ProcessLookupError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    if str(descriptor.readlink()).startswith("socket:"):
                        _shut(_libc.syscall(_PIDFD_GETFD, process, int(descriptor.name), 0), port)
    finally:
        os.close(process)


def _shut(descriptor: int, port: int) -> None:
    if descriptor >= 0:
        with socket.socket(fileno=descriptor) as link:
            is_ip = link.family in (socket.AF_INET, socket.AF_INET6)
            if is_ip and link.getsockname()[1] == port and link.getpeername():
                link.shutdown(socket.SHUT_RDWR)
