"""The gate's pods and the steward's."""

from collections.abc import Mapping
from typing import Any

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs

from olympiad.components import pods
from olympiad.components.marshal import code
from olympiad.components.workers import ON_ANY_WORKER
from olympiad.names import APP_LABEL, GATE, GATE_PORT, STEWARD

KEY_SECRET = "marshal-key"
_SOON_OFF_A_LOST_WORKER = [
    core.TolerationArgs(
        key=f"node.kubernetes.io/{state}",
        operator="Exists",
        effect="NoExecute",
        toleration_seconds=5,
    )
    for state in ("not-ready", "unreachable")
]


def gate(image: str, revision: str) -> apps.DeploymentSpecArgs:
    """It mounts nothing of the share, so it goes on when that hangs."""
    key = core.VolumeArgs(name="key", secret=core.SecretVolumeSourceArgs(secret_name=KEY_SECRET))
    answers = core.HTTPGetActionArgs(path="/ready", port="http")
    template = _template(
        GATE,
        image,
        f"{code.REVISION}-{revision}",
        {"/run/marshal": key},
        ports=[core.ContainerPortArgs(name="http", container_port=GATE_PORT)],
        readiness_probe=core.ProbeArgs(http_get=answers, period_seconds=2, timeout_seconds=5),
        # It is asked for a moment after it is told to stop.
        lifecycle=core.LifecycleArgs(
            pre_stop=core.LifecycleHandlerArgs(sleep=core.SleepActionArgs(seconds=3))
        ),
    )
    return apps.DeploymentSpecArgs(replicas=2, selector=_selector(GATE), template=template)


def steward(image: str, claims: Mapping[str, str]) -> apps.DeploymentSpecArgs:
    """`claims` are by their folder of the share."""
    volumes = {
        f"/share/{folder}": core.VolumeArgs(
            name=folder,
            persistent_volume_claim=core.PersistentVolumeClaimVolumeSourceArgs(claim_name=claim),
        )
        for folder, claim in claims.items()
    }
    ready = core.ExecActionArgs(command=["test", "-e", "/var/marshal/ready"])
    probe = core.ProbeArgs(exec_=ready, period_seconds=2, timeout_seconds=5, failure_threshold=300)
    return apps.DeploymentSpecArgs(
        replicas=1,
        selector=_selector(STEWARD),
        strategy=apps.DeploymentStrategyArgs(type="Recreate"),
        template=_template(STEWARD, image, code.REVISION, volumes, startup_probe=probe),
    )


def _selector(app: str) -> LabelSelectorArgs:
    return LabelSelectorArgs(match_labels={APP_LABEL: app})


def _template(
    app: str, image: str, revision: str, own: Mapping[str, core.VolumeArgs], **more: Any
) -> core.PodTemplateSpecArgs:
    volumes = {
        "/opt/marshal": core.VolumeArgs(name="code", config_map=code.VOLUME),
        "/var/marshal": core.VolumeArgs(name="scratch", empty_dir=core.EmptyDirVolumeSourceArgs()),
        **own,
    }
    container = core.ContainerArgs(
        name=app,
        image=image,
        image_pull_policy="IfNotPresent",
        command=["python", "-m", "olympiad.marshal", app],
        working_dir="/opt/marshal",
        env=pods.environment(pods.NO_OTHER_GPUS),
        resources=core.ResourceRequirementsArgs(requests={"cpu": "50m", "memory": "128Mi"}),
        security_context=pods.confined(),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            core.VolumeMountArgs(name=v.name, mount_path=at) for at, v in volumes.items()
        ],
        **more,
    )
    apart = core.TopologySpreadConstraintArgs(
        label_selector=_selector(app),
        match_label_keys=["pod-template-hash"],
        topology_key="kubernetes.io/hostname",
        max_skew=1,
        when_unsatisfiable="DoNotSchedule",
        node_taints_policy="Honor",
    )
    return core.PodTemplateSpecArgs(
        metadata=ObjectMetaArgs(
            labels={APP_LABEL: app}, annotations={"olympiad/revision": revision}
        ),
        spec=core.PodSpecArgs(
            affinity=ON_ANY_WORKER,
            containers=[container],
            enable_service_links=False,
            security_context=pods.AS_CONTESTANT,
            service_account_name=app,
            termination_grace_period_seconds=10,
            tolerations=[*pods.ON_GPU_NODES, *_SOON_OFF_A_LOST_WORKER],
            topology_spread_constraints=[apart],
            volumes=list(volumes.values()),
        ),
    )
