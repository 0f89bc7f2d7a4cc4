"""The hall, and beside it a contest server of the organiser's own. See docs/addons.md."""

from pathlib import Path

from pulumi_kubernetes.core import v1 as core

from olympiad import program
from olympiad.components import Addon, AddonArgs, Workstation

hall = program.run().hall
seats: dict[str, Workstation] = hall.workstations

server = core.ContainerArgs(
    name="server",
    image=hall.event.versions.marshal_image,  # Plain Python, which every worker has already.
    command=["python", "-c", Path(__file__).with_name("server.py").read_text()],
    args=list(seats),
    readiness_probe=core.ProbeArgs(
        tcp_socket=core.TCPSocketActionArgs(port=8000), period_seconds=2
    ),
)
pod = core.PodSpecArgs(containers=[server], termination_grace_period_seconds=1)
Addon("contest", AddonArgs(hall, pod))
