"""The pods that run and score a hand-in. marshal/grading/runs/jobs.py adds each one's folders."""

from collections.abc import Mapping
from typing import Any

from pulumi_kubernetes.core import v1 as core

from olympiad.components import pods
from olympiad.components.seat_image import pull_secrets
from olympiad.components.workers import ON_ANY_WORKER
from olympiad.components.workstation.pod import (
    HOME,
    LOGIN,
    SETTINGS,
    claim_volume,
    resources_of,
    shared_volumes,
    variables_of,
)
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.quantities import format_size
from olympiad.marshal.hall.model.protocol import GRADING_FOLDER
from olympiad.names import POOL_LABEL
from olympiad.runner import grading_programs

PROGRAMS, VARIABLES = "programs", "variables"
_RECORD = "/run/record"
_PLACES = {path.rpartition("/")[2]: path for path in grading_programs()}
FILES = {path.rpartition("/")[2]: text for path, text in grading_programs().items()}


def run(
    event: Event, seat: Seat, kind: str, common: Mapping[str, str], graded: str
) -> core.PodSpecArgs:
    """The pod that runs a hand-in.

    The contestant's code runs in the first container, which can write nothing on the share. The
    second starts when all of that code has ended, and copies out what is to be kept.
    """
    volumes, share = _volumes(seat, kind, common), resources_of(seat)
    volumes[_RECORD] = _on_the_workers_disk("record", "256Mi")
    same = core.ResourceRequirementsArgs(requests=share, limits=share)
    own = {path: volumes[path] for path in (HOME, SETTINGS, _RECORD, "/tmp")}
    return _pod(
        event,
        [*volumes.values(), claim_volume(GRADING_FOLDER, graded, read_only=False)],
        init_containers=[_container("run", event, seat, volumes, same, "run_hand_in.py")],
        containers=[_container("keep", event, seat, own, same, "keep_output.py")],
        node_selector={POOL_LABEL: seat.pool},
    )


def scorer(
    event: Event, seat: Seat, kind: str, common: Mapping[str, str], graded: str
) -> core.PodSpecArgs:
    """The pod that scores an output. It has no GPU, and reserves no CPU or memory, so that it fits
    on a worker that is full of seats.
    """
    volumes, share = _volumes(seat, kind, common), resources_of(seat)
    limits = {name: share[name] for name in ("cpu", "memory")}
    little = core.ResourceRequirementsArgs(requests=dict.fromkeys(limits, "0"), limits=limits)
    return _pod(
        event,
        [*volumes.values(), claim_volume(GRADING_FOLDER, graded, read_only=False)],
        containers=[_container("score", event, seat, volumes, little, "score_output.py")],
        affinity=ON_ANY_WORKER,
    )


def _volumes(seat: Seat, kind: str, common: Mapping[str, str]) -> dict[str, core.VolumeArgs]:
    programs = [core.KeyToPathArgs(key=name, path=path) for name, path in _PLACES.items()]
    variables = [core.KeyToPathArgs(key=kind, path="environment")]
    return {
        HOME: _on_the_workers_disk("home", format_size(seat.spec.each.disk)),
        **shared_volumes(seat, common),
        SETTINGS: core.VolumeArgs(
            name="settings",
            config_map=core.ConfigMapVolumeSourceArgs(name=PROGRAMS, items=programs),
        ),
        LOGIN: core.VolumeArgs(
            name="login", secret=core.SecretVolumeSourceArgs(secret_name=VARIABLES, items=variables)
        ),
    }


def _on_the_workers_disk(name: str, size: str) -> core.VolumeArgs:
    return core.VolumeArgs(name=name, empty_dir=core.EmptyDirVolumeSourceArgs(size_limit=size))


def _container(
    name: str,
    event: Event,
    seat: Seat,
    volumes: Mapping[str, core.VolumeArgs],
    resources: core.ResourceRequirementsArgs,
    program: str,
) -> core.ContainerArgs:
    variables = variables_of(event, seat) | {"SEAT": "grading"}
    variables.pop("SEAT_ONLINE", None)
    return core.ContainerArgs(
        name=name,
        image=event.seats.image,
        image_pull_policy="IfNotPresent",
        args=["python", f"{SETTINGS}/{program}"],
        working_dir="/",
        env=pods.environment(variables),
        resources=resources,
        security_context=pods.confined(),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            core.VolumeMountArgs(
                name=volume.name, mount_path=path, read_only=bool(volume.persistent_volume_claim)
            )
            for path, volume in volumes.items()
        ],
    )


def _pod(event: Event, volumes: list[core.VolumeArgs], **own: Any) -> core.PodSpecArgs:
    return core.PodSpecArgs(
        automount_service_account_token=False,
        dns_policy="None",
        dns_config=core.PodDNSConfigArgs(nameservers=["127.0.0.1"]),
        enable_service_links=False,
        image_pull_secrets=pull_secrets(event),
        restart_policy="Never",
        security_context=pods.AS_CONTESTANT,
        termination_grace_period_seconds=1,  # A seat may be waiting for this pod's place.
        tolerations=[*pods.ON_GPU_NODES, *pods.on_a_lost_worker(seconds=5)],
        volumes=volumes,
        **own,
    )
