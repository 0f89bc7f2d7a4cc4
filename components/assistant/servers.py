"""The pods that serve the assistant's model: vLLM, unless the organiser names another server."""

from importlib.resources import files

from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs

from olympiad.components import pods
from olympiad.components.workstation.pod import claim_volume
from olympiad.config.plan.assistant_places import ServerPlaces
from olympiad.config.stack.sections.assistant import Assistant
from olympiad.config.stack.values.quantities import format_cpu, format_size
from olympiad.marshal.assistant.model.settings import MODEL_SERVER, SERVER_PORT
from olympiad.names import APP_LABEL, POOL_LABEL

PRIORITY = "olympiad-assistant"
_SERVE = files(__package__).joinpath("serve.sh").read_text()
_HUB = "/hub"
_VARIABLES = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_CACHE": _HUB,
    "HF_HUB_OFFLINE": "1",
    "HOME": "/tmp",
    "USER": "assistant",  # PyTorch asks for it, and the image need not know this user's id.
    "VLLM_HOST_IP": "127.0.0.1",  # Otherwise it looks for its address by way of the internet.
}


def vllm_command(assistant: Assistant) -> list[str]:
    return [
        *("vllm", "serve", assistant.model_name),
        *("--served-model-name", assistant.model_name),  # Offline, it would be a folder's path.
        *("--host", "0.0.0.0", "--port", str(SERVER_PORT)),
        # With that cache, how soon a reply starts would show what another seat has asked.
        "--no-enable-prefix-caching",
        # The longest context that fits. A model's own may need more memory than a slice has.
        *("--max-model-len", "auto"),
        *("--max-num-seqs", str(assistant.at_once)),
        *("--gpu-memory-utilization", "0.9"),
        "--language-model-only",  # Seats send only text, so no memory is kept for pictures.
        "--disable-uvicorn-access-log",
    ]


def servers(assistant: Assistant, places: ServerPlaces, claim: str) -> apps.DeploymentSpecArgs:
    """The servers on one kind of place. `claim` is that of the folder with the model."""
    kind = "extra" if places.is_extra else "spare"
    labels = {APP_LABEL: MODEL_SERVER, POOL_LABEL: places.pool, "olympiad/place": kind}
    volumes = {
        _HUB: claim_volume("model", claim, read_only=True),
        "/tmp": core.VolumeArgs(name="scratch", empty_dir=core.EmptyDirVolumeSourceArgs()),
        "/dev/shm": core.VolumeArgs(
            name="shm", empty_dir=core.EmptyDirVolumeSourceArgs(medium="Memory")
        ),
    }
    pod = core.PodSpecArgs(
        automount_service_account_token=False,
        containers=[_container(assistant, places, volumes)],
        dns_policy="None",
        dns_config=core.PodDNSConfigArgs(nameservers=["127.0.0.1"]),
        enable_service_links=False,
        node_selector={POOL_LABEL: places.pool},
        priority_class_name=PRIORITY,
        security_context=pods.AS_CONTESTANT,
        termination_grace_period_seconds=1,  # A seat may be waiting for this pod's place.
        tolerations=[*pods.ON_GPU_NODES, *pods.on_a_lost_worker(seconds=30)],
        volumes=list(volumes.values()),
    )
    return apps.DeploymentSpecArgs(
        replicas=places.count,
        selector=LabelSelectorArgs(match_labels=labels),
        # There may be no slice for a new server until an old one has gone.
        strategy=apps.DeploymentStrategyArgs(
            rolling_update=apps.RollingUpdateDeploymentArgs(max_surge=0, max_unavailable="100%")
        ),
        template=core.PodTemplateSpecArgs(metadata=ObjectMetaArgs(labels=labels), spec=pod),
    )


def _container(
    assistant: Assistant, places: ServerPlaces, volumes: dict[str, core.VolumeArgs]
) -> core.ContainerArgs:
    share = {"cpu": format_cpu(places.cpu), "memory": format_size(places.memory)}
    share |= {places.gpu.resource: "1"} if places.gpu else {}
    name, _, revision = assistant.model.partition("@")
    pushed = f"{_HUB}/models--{name.replace('/', '--')}/refs/{revision or 'main'}"
    # Kubernetes would expand $(X), in the script and in the organiser's words alike.
    words = [_SERVE, "serve.sh", pushed, *(assistant.command or vllm_command(assistant))]
    threads = {"OMP_NUM_THREADS": str(max(1, places.cpu // 1000))}
    health = core.HTTPGetActionArgs(path="/health", port=SERVER_PORT)
    listens = core.TCPSocketActionArgs(port=SERVER_PORT)
    return core.ContainerArgs(
        name=MODEL_SERVER,
        image=assistant.image,
        image_pull_policy="IfNotPresent",
        command=["sh", "-c", *(word.replace("$", "$$") for word in words)],
        working_dir="/tmp",
        env=pods.environment(pods.NO_OTHER_GPUS | _VARIABLES | threads),
        readiness_probe=core.ProbeArgs(
            http_get=health if assistant.runs_vllm else None,
            tcp_socket=None if assistant.runs_vllm else listens,
            period_seconds=2,
            timeout_seconds=5,
        ),
        resources=core.ResourceRequirementsArgs(requests=share, limits=share),
        security_context=pods.confined(),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[
            core.VolumeMountArgs(name=each.name, mount_path=path, read_only=path == _HUB or None)
            for path, each in volumes.items()
        ],
    )
