"""Settings that the hall's pods share."""

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.batch import v1 as batch
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs

from olympiad.marshal.recovery.model.marks import TAINT
from olympiad.names import APP_LABEL

UID, GID = 1000, 100
"""The ids of the user jovyan and the group users, as in Jupyter's own images."""

AS_CONTESTANT = core.PodSecurityContextArgs(
    run_as_non_root=True,
    run_as_user=UID,
    run_as_group=GID,
    seccomp_profile=core.SeccompProfileArgs(type="RuntimeDefault"),
)

ON_GPU_NODES = [core.TolerationArgs(key="nvidia.com/gpu", operator="Exists", effect="NoSchedule")]

ALSO_WHEN_FENCED = [core.TolerationArgs(key=TAINT, operator="Exists", effect="NoSchedule")]

NO_OTHER_GPUS = {"NVIDIA_VISIBLE_DEVICES": "void"}
"""The variable that hides a worker's other GPUs. CUDA images set it to `all`, which NVIDIA's
runtime would grant. A seat's own slice arrives by CDI instead.
"""


def on_a_lost_worker(seconds: int | None) -> list[core.TolerationArgs]:
    """Tolerations that say for how long Kubernetes leaves a pod on a lost worker."""
    return [
        core.TolerationArgs(
            key=f"node.kubernetes.io/{state}",
            operator="Exists",
            effect="NoExecute",
            toleration_seconds=seconds,
        )
        for state in ("not-ready", "unreachable")
    ]


def confined(*capabilities: str) -> core.SecurityContextArgs:
    return core.SecurityContextArgs(
        allow_privilege_escalation=False,
        capabilities=core.CapabilitiesArgs(drop=["ALL"], add=list(capabilities) or None),
        read_only_root_filesystem=True,
    )


def nodes_with(label: str) -> core.NodeSelectorArgs:
    has_it = core.NodeSelectorRequirementArgs(key=label, operator="Exists")
    term = core.NodeSelectorTermArgs(match_expressions=[has_it])
    return core.NodeSelectorArgs(node_selector_terms=[term])


def environment(values: dict[str, str]) -> list[core.EnvVarArgs]:
    return [core.EnvVarArgs(name=name, value=value) for name, value in values.items()]


def labelled(app: str, pod: core.PodSpecArgs) -> core.PodTemplateSpecArgs:
    return core.PodTemplateSpecArgs(metadata=ObjectMetaArgs(labels={APP_LABEL: app}), spec=pod)


def on_each_node(
    app: str, template: core.PodTemplateSpecArgs, **pace: int | str
) -> apps.DaemonSetSpecArgs:
    """A DaemonSet. `pace` has the settings of its rolling update."""
    return apps.DaemonSetSpecArgs(
        selector=LabelSelectorArgs(match_labels={APP_LABEL: app}),
        template=template,
        update_strategy=apps.DaemonSetUpdateStrategyArgs(
            rolling_update=apps.RollingUpdateDaemonSetArgs(**pace)
        ),
    )


def until_done(app: str, pod: core.PodSpecArgs) -> batch.JobSpecArgs:
    """A Job that goes on trying, since the share may be late or the GPU Operator reboot a node."""
    return batch.JobSpecArgs(backoff_limit=1000, template=labelled(app, pod))
