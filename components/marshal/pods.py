"""The pods of the marshal's programs."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs

from olympiad.components import pods
from olympiad.components.marshal import code
from olympiad.components.workers import ON_ANY_WORKER
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.assistant.model.settings import API_PORT, CHAT_PORT, PROXY
from olympiad.marshal.hall.model.protocol import METRICS_PORT
from olympiad.names import APP_LABEL, GATE, GATE_PORT, REVISION, STEWARD, WARDEN

KEY_SECRET, PRIORITY = "marshal-key", "olympiad-marshal"
_SHIPPED = "/opt/marshal"
_START = files(__package__).joinpath("start.sh").read_text()
_PYTHON = {
    "PYTHONPATH": "/var/marshal/code",
    # Python's own image has no bytecode, so every command would compile the standard library.
    "PYTHONPYCACHEPREFIX": "/var/marshal/bytecode",
}
_ABOUT_ITSELF = {"POD": "metadata.uid", "POD_IP": "status.podIP", "WORKER": "spec.nodeName"}
_USUAL = core.ResourceRequirementsArgs(requests={"cpu": "50m", "memory": "128Mi"})
_HAS_STARTED = core.ProbeArgs(
    exec_=core.ExecActionArgs(command=["test", "-e", "/var/marshal/ready"]),
    period_seconds=2,
    timeout_seconds=5,
    failure_threshold=300,
)


def gate(image: str, revision: str, *, everywhere: bool) -> apps.DaemonSetSpecArgs:
    """The gates: one beside each Traefik, so that no worker's death holds up another's requests.

    It mounts nothing of the share, so it goes on when that hangs.
    """
    key = core.VolumeArgs(name="key", secret=core.SecretVolumeSourceArgs(secret_name=KEY_SECRET))
    answers = core.HTTPGetActionArgs(path="/ready", port="http")
    container = {
        "ports": _ports({"http": GATE_PORT, "api": Server.GATE}),
        "readiness_probe": core.ProbeArgs(
            http_get=answers, period_seconds=1, timeout_seconds=5, failure_threshold=6
        ),
        # Keep serving briefly, since requests still arrive just after a gate is told to stop.
        "lifecycle": core.LifecycleArgs(
            pre_stop=core.LifecycleHandlerArgs(sleep=core.SleepActionArgs(seconds=3))
        ),
    }
    pod = {
        "affinity": None if everywhere else ON_ANY_WORKER,
        "tolerations": [*pods.ON_GPU_NODES, *pods.ALSO_WHEN_FENCED],
    }
    template = _template(GATE, image, revision, {"/run/marshal": key}, container, pod)
    return pods.on_each_node(GATE, template, max_surge="100%", max_unavailable=0)


def warden(image: str) -> apps.DaemonSetSpecArgs:
    """The wardens: one on each worker, as root, to freeze pods and to shut their sockets."""
    cgroups = core.HostPathVolumeSourceArgs(path="/sys/fs/cgroup", type="Directory")
    volumes = {"/run/cgroups": core.VolumeArgs(name="cgroups", host_path=cgroups)}
    container = {
        "security_context": pods.confined("DAC_READ_SEARCH", "KILL", "SYS_PTRACE"),
        "startup_probe": _HAS_STARTED,
    }
    pod = {
        "host_pid": True,
        "security_context": core.PodSecurityContextArgs(
            run_as_user=0, se_linux_options=core.SELinuxOptionsArgs(type="spc_t")
        ),
        "tolerations": [*pods.ON_GPU_NODES, *pods.ALSO_WHEN_FENCED],
    }
    template = _template(WARDEN, image, "", volumes, container, pod)
    return pods.on_each_node(WARDEN, template, max_unavailable="100%")


def steward(image: str, claims: Mapping[str, str]) -> apps.DeploymentSpecArgs:
    """The steward's Deployment. `claims` names the claim for each folder of the share."""
    volumes = {
        f"/share/{folder}": core.VolumeArgs(
            name=folder,
            persistent_volume_claim=core.PersistentVolumeClaimVolumeSourceArgs(claim_name=claim),
        )
        for folder, claim in claims.items()
    }
    ports = {"metrics": METRICS_PORT, "api": Server.STEWARD, "heavy-api": Server.HEAVY}
    container = {"ports": _ports(ports), "startup_probe": _HAS_STARTED}
    pod = {"tolerations": [*pods.ON_GPU_NODES, *pods.on_a_lost_worker(seconds=5)]}
    return _alone(STEWARD, _template(STEWARD, image, "", volumes, container, pod))


def assistant_proxy(image: str, revision: str) -> apps.DeploymentSpecArgs:
    """The assistant's proxy. There is never more than one, so that each message is counted once."""
    keys = core.VolumeArgs(name="keys", secret=core.SecretVolumeSourceArgs(secret_name=PROXY))
    container = {
        "ports": _ports({"http": CHAT_PORT, "api": API_PORT, "metrics": METRICS_PORT}),
        # The plan has no room for more. On a full worker, more could keep a seat from its place.
        "resources": core.ResourceRequirementsArgs(requests={"cpu": "1m", "memory": "8Mi"}),
        "startup_probe": core.ProbeArgs(
            tcp_socket=core.TCPSocketActionArgs(port="http"),
            period_seconds=1,
            failure_threshold=600,
        ),
    }
    pod = {"tolerations": [*pods.ON_GPU_NODES, *pods.on_a_lost_worker(seconds=5)]}
    return _alone(PROXY, _template(PROXY, image, revision, {"/run/marshal": keys}, container, pod))


def _alone(app: str, template: core.PodTemplateSpecArgs) -> apps.DeploymentSpecArgs:
    return apps.DeploymentSpecArgs(
        replicas=1,
        selector=LabelSelectorArgs(match_labels={APP_LABEL: app}),
        strategy=apps.DeploymentStrategyArgs(type="Recreate"),
        template=template,
    )


def _ports(by_name: Mapping[str, int]) -> list[core.ContainerPortArgs]:
    return [core.ContainerPortArgs(name=name, container_port=int(n)) for name, n in by_name.items()]


def _template(
    app: str,
    image: str,
    revision: str,
    own: Mapping[str, core.VolumeArgs],
    container: Mapping[str, Any],
    pod: Mapping[str, Any],
) -> core.PodTemplateSpecArgs:
    """The pod of one of the marshal's programs.

    `own` are its volumes, by path. `container` and `pod` are where it differs.
    """
    # Optional, so that a pod which an update has yet to replace starts again after a reboot.
    shipped = core.ConfigMapVolumeSourceArgs(name=code.config_map_name(), optional=True)
    volumes = {
        _SHIPPED: core.VolumeArgs(name="code", config_map=shipped),
        "/var/marshal": core.VolumeArgs(name="scratch", empty_dir=core.EmptyDirVolumeSourceArgs()),
        **own,
    }
    about_itself = [
        core.EnvVarArgs(
            name=name,
            value_from=core.EnvVarSourceArgs(
                field_ref=core.ObjectFieldSelectorArgs(field_path=path)
            ),
        )
        for name, path in _ABOUT_ITSELF.items()
    ]
    program = core.ContainerArgs(
        name=app,
        image=image,
        image_pull_policy="IfNotPresent",
        command=["sh", "-c", _START, "start.sh", f"{_SHIPPED}/{code.ARCHIVE}", app],
        working_dir="/",
        env=[
            *pods.environment(pods.NO_OTHER_GPUS | _PYTHON),
            *about_itself,
        ],
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            core.VolumeMountArgs(name=v.name, mount_path=at) for at, v in volumes.items()
        ],
        **{"resources": _USUAL, "security_context": pods.confined(), **container},
    )
    return core.PodTemplateSpecArgs(
        metadata=ObjectMetaArgs(
            labels={APP_LABEL: app}, annotations={REVISION: code.revision() + revision}
        ),
        spec=core.PodSpecArgs(
            containers=[program],
            enable_service_links=False,
            priority_class_name=PRIORITY,
            service_account_name=app,
            termination_grace_period_seconds=10,
            volumes=list(volumes.values()),
            **{"affinity": ON_ANY_WORKER, "security_context": pods.AS_CONTESTANT, **pod},
        ),
    )
