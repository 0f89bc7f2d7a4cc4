"""The seats' image on the workers: the login to its registry, and a pod that keeps it there."""

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core

from olympiad.components import pods
from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.workers import ON_ANY_WORKER
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.images import docker_config
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE
from olympiad.names import IMAGE_KEEPER, NAMESPACE, SYSTEM_NAMESPACE

_PULL_SECRET = "registry"


def pull_secrets(event: Event) -> list[core.LocalObjectReferenceArgs] | None:
    """What a pod that runs the seats' image names as its `imagePullSecrets`."""
    login = core.LocalObjectReferenceArgs(name=_PULL_SECRET)
    return [login] if event.sources.registry_user else None


def registry_logins(
    owner: Component, name: str, event: Event, password: str, *after: pulumi.Resource
) -> list[core.Secret]:
    """The Secrets that `pull_secrets` names, if the image is private. No pod mounts them."""
    if not (user := event.sources.registry_user):
        return []
    login = {".dockerconfigjson": docker_config(event.seats.image, user, password)}
    return [
        core.Secret(
            f"{name}-registry-in-{namespace}",
            metadata=meta(_PULL_SECRET, namespace),
            type="kubernetes.io/dockerconfigjson",
            string_data=pulumi.Output.secret(login),
            opts=owner.child(*after),
        )
        for namespace in (NAMESPACE, SYSTEM_NAMESPACE, GRADING_NAMESPACE)
    ]


def image_keeper(
    owner: Component, name: str, event: Event, *after: pulumi.Input[pulumi.Resource]
) -> apps.DaemonSet:
    """An idle pod on each worker, with no rights and no network.

    A kubelet deletes an image that nothing uses, and a seat that moves to a spare worker cannot
    wait for it to be pulled.
    """
    pod = idle_pod(event, IMAGE_KEEPER, 2**31 - 1)
    pod.tolerations = [*pods.ON_GPU_NODES, *pods.ALSO_WHEN_FENCED]
    template = pods.labelled(IMAGE_KEEPER, pod)
    return apps.DaemonSet(
        f"{name}-{IMAGE_KEEPER}",
        metadata=meta(IMAGE_KEEPER, SYSTEM_NAMESPACE, annotations=UNAWAITED),
        spec=pods.on_each_node(IMAGE_KEEPER, template, max_unavailable="100%"),
        opts=owner.child(*after),
    )


def idle_pod(event: Event, name: str, seconds: int) -> core.PodSpecArgs:
    """A pod that has a worker pull the seats' image, and only sleeps."""
    idle = core.ContainerArgs(
        name=name,
        image=event.seats.image,
        image_pull_policy="IfNotPresent",
        command=["sleep", str(seconds)],
        working_dir="/",
        env=pods.environment(pods.NO_OTHER_GPUS),
        resources=core.ResourceRequirementsArgs(requests={"cpu": "1m", "memory": "8Mi"}),
        security_context=pods.confined(),
    )
    return core.PodSpecArgs(
        affinity=ON_ANY_WORKER,
        automount_service_account_token=False,
        containers=[idle],
        enable_service_links=False,
        image_pull_secrets=pull_secrets(event),
        security_context=pods.AS_CONTESTANT,
        termination_grace_period_seconds=1,
        tolerations=pods.ON_GPU_NODES,
    )
