"""The pod that a contestant works in."""

from collections.abc import Mapping

from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs

from olympiad.components import pods
from olympiad.components.seat_image import pull_secrets
from olympiad.components.workstation import settings
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.quantities import MIB, format_cpu, format_size
from olympiad.marshal.hall.model.hall_spec import SEAT_PORT
from olympiad.names import APP_LABEL, BORROWED, POOL_LABEL, WORKSTATION

PORT = SEAT_PORT
HOME = "/home/jovyan"
SETTINGS, LOGIN, _RUNTIME = "/etc/olympiad", "/run/login", "/run/jupyter"

# Left alone, each library starts a thread for every core of the worker.
_THREAD_COUNTS = (
    "LOKY_MAX_CPU_COUNT",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_MAX_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "PYTHON_CPU_COUNT",
    "RAYON_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
)


def pod_spec(
    event: Event, seat: Seat, home: str, common: Mapping[str, str], variables: str | None = None
) -> core.PodSpecArgs:
    """A seat's pod.

    `home` is the name of its home's claim, and `common` has the claims of the read-only folders by
    their path. `variables` names a ConfigMap that has its `role_variables`, if there is one.
    """
    online = seat.spec.internet
    volumes = {
        HOME: claim_volume("home", home, read_only=False),
        **shared_volumes(seat, common),
        SETTINGS: core.VolumeArgs(name="settings", config_map=settings.VOLUME),
        LOGIN: core.VolumeArgs(
            name="login", secret=core.SecretVolumeSourceArgs(secret_name=seat.id)
        ),
    }
    mounts = [
        core.VolumeMountArgs(name=volume.name, mount_path=path, read_only=path in common or None)
        for path, volume in volumes.items()
    ]
    aliases = [
        core.HostAliasArgs(ip=str(allowed.cidr.network_address), hostnames=allowed.hostnames)
        for allowed in (*event.network.allow, *seat.spec.allow)
        if allowed.hostnames
    ]
    return core.PodSpecArgs(
        containers=[_jupyterlab(event, seat, mounts, variables)],
        volumes=list(volumes.values()),
        security_context=pods.AS_CONTESTANT,
        automount_service_account_token=False,
        enable_service_links=False,
        # Any resolver is a tunnel to the outside. With none, a lookup fails at once.
        dns_policy="ClusterFirst" if online else "None",
        dns_config=None if online else core.PodDNSConfigArgs(nameservers=["127.0.0.1"]),
        host_aliases=aliases or None,
        image_pull_secrets=pull_secrets(event),
        node_selector={POOL_LABEL: seat.pool},
        priority_class_name=None if seat.spec.guaranteed else BORROWED,
        # Only a warden moves a seat: it fences the worker first, and looks for room.
        tolerations=[*pods.ON_GPU_NODES, *pods.on_a_lost_worker(seconds=None)],
        topology_spread_constraints=[
            core.TopologySpreadConstraintArgs(
                label_selector=LabelSelectorArgs(match_labels={APP_LABEL: WORKSTATION}),
                topology_key="kubernetes.io/hostname",
                max_skew=1,
                when_unsatisfiable="ScheduleAnyway",  # A dead worker must not hold seats back.
            )
        ],
        termination_grace_period_seconds=10,
    )


def shared_volumes(seat: Seat, common: Mapping[str, str]) -> dict[str, core.VolumeArgs]:
    """By path, the volumes that a seat and a run of its hand-in both have."""
    return {
        **{
            path: claim_volume(path.rpartition("/")[2], claim, read_only=True)
            for path, claim in common.items()
        },
        **{path: _memory(*volume) for path, volume in memory_volumes(seat).items()},
    }


def memory_volumes(seat: Seat) -> dict[str, tuple[str, int]]:
    """By path, the name and size of each volume that is kept in the seat's memory."""
    return {
        "/dev/shm": ("shm", seat.spec.each.shm_size),
        "/tmp": ("scratch", seat.spec.each.scratch_size),
        _RUNTIME: ("runtime", 32 * MIB),  # This is separate from /tmp, which may be full.
    }


def resources_of(seat: Seat) -> dict[str, str]:
    share = {"cpu": format_cpu(seat.spec.each.cpu), "memory": format_size(seat.spec.each.memory)}
    return share | ({seat.gpu.resource: "1"} if seat.gpu else {})


def variables_of(event: Event, seat: Seat) -> dict[str, str]:
    return role_variables(event, seat) | _own_variables(seat)


def _own_variables(seat: Seat) -> dict[str, str]:
    return {"SEAT": seat.id, **pods.NO_OTHER_GPUS}


def role_variables(event: Event, seat: Seat) -> dict[str, str]:
    """The environment variables that are the same for every seat of this seat's role."""
    return {
        "HOME": SETTINGS,  # See etc/jupyter_server_config.py.
        "JUPYTER_CONFIG_DIR": SETTINGS,
        "JUPYTER_DATA_DIR": _RUNTIME,
        "JUPYTER_RUNTIME_DIR": f"{_RUNTIME}/server",
        "JUPYTER_PORT": str(PORT),
        "IPYTHONDIR": "/tmp/.ipython",  # Its history is SQLite, which NFS can lock up.
        "SEAT_HOME": HOME,
        "SEAT_LOGIN": LOGIN,
        **({"SEAT_ONLINE": "1"} if seat.spec.internet else {}),
        "TZ": event.about.timezone,
        **dict.fromkeys(_THREAD_COUNTS, str(seat.spec.each.threads)),
    }


def _jupyterlab(
    event: Event, seat: Seat, mounts: list[core.VolumeMountArgs], variables: str | None
) -> core.ContainerArgs:
    share = resources_of(seat)
    shared = core.EnvFromSourceArgs(config_map_ref=core.ConfigMapEnvSourceArgs(name=variables))
    return core.ContainerArgs(
        name="jupyterlab",
        image=event.seats.image,
        image_pull_policy="IfNotPresent",
        args=["jupyter", "lab"],
        working_dir="/",
        env=pods.environment(_own_variables(seat) if variables else variables_of(event, seat)),
        env_from=[shared] if variables else None,
        ports=[core.ContainerPortArgs(name="http", container_port=PORT)],
        resources=core.ResourceRequirementsArgs(requests=share, limits=share),
        security_context=pods.confined(),
        # The only probe. Any other would cut off or kill a seat for being busy.
        startup_probe=core.ProbeArgs(
            http_get=core.HTTPGetActionArgs(path="/api", port="http"),
            period_seconds=1,
            timeout_seconds=5,
            failure_threshold=600,
        ),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=mounts,
    )


def claim_volume(name: str, claim: str, *, read_only: bool) -> core.VolumeArgs:
    source = core.PersistentVolumeClaimVolumeSourceArgs(
        claim_name=claim, read_only=read_only or None
    )
    return core.VolumeArgs(name=name, persistent_volume_claim=source)


def _memory(name: str, size: int) -> core.VolumeArgs:
    """A volume in memory.

    When it is full a write fails, whereas a full volume on disk would get the seat evicted.
    """
    source = core.EmptyDirVolumeSourceArgs(medium="Memory", size_limit=format_size(size))
    return core.VolumeArgs(name=name, empty_dir=source)
