"""The one filesystem behind the hall: a folder for each home, the datasets and the models."""

from dataclasses import dataclass
from importlib.resources import files

import pulumi
from pulumi_kubernetes.batch import v1 as batch
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs

from olympiad.components import pods
from olympiad.components.base import Component, meta
from olympiad.components.volumes import Claim, claim_folder
from olympiad.components.workers import ON_ANY_WORKER
from olympiad.config.storage import HostPath, Storage
from olympiad.names import APP_LABEL, FOLDER_MAKER, SYSTEM_NAMESPACE

# Unlike skipAwait, this lets the provider wait for the old Job to go before it makes a new one.
_AWAIT_ONLY_EXISTENCE = {"pulumi.com/waitFor": "jsonpath={.metadata.uid}"}


@dataclass(frozen=True)
class ShareArgs:
    storage: Storage
    seats: tuple[str, ...]
    image: str


class Share(Component):
    common: dict[str, Claim]
    """What every seat may read, by the path at which it finds it."""
    jobs: list[batch.Job]

    def __init__(
        self, name: str, args: ShareArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        self.common = {
            f"/{folder}": claim_folder(self, f"{name}-{folder}", args.storage, folder)
            for folder in ("datasets", "models")
        }
        self.jobs = []
        if host_path := args.storage.host_path:
            job = batch.Job(
                f"{name}-folders",
                metadata=meta(FOLDER_MAKER, SYSTEM_NAMESPACE, annotations=_AWAIT_ONLY_EXISTENCE),
                spec=batch.JobSpecArgs(
                    backoff_limit=1000,  # It waits for the share for as long as the seats do.
                    template=core.PodTemplateSpecArgs(
                        metadata=ObjectMetaArgs(labels={APP_LABEL: FOLDER_MAKER}),
                        spec=_folder_maker(host_path, args),
                    ),
                ),
                opts=self.child(),
            )
            self.jobs.append(job)
        self.register_outputs({})


def _folder_maker(share: HostPath, args: ShareArgs) -> core.PodSpecArgs:
    script = files(__name__).joinpath("folders.sh").read_text()
    # A shared filesystem that is not mounted must be noticed, not papered over.
    kind = "Directory" if share.shared else "DirectoryOrCreate"
    source = core.HostPathVolumeSourceArgs(path=str(share.path), type=kind)
    container = core.ContainerArgs(
        name=FOLDER_MAKER,
        image=args.image,
        image_pull_policy="IfNotPresent",
        command=["sh", "-c", script, "folders.sh", "/share", f"{pods.UID}:{pods.GID}"],
        args=args.seats,
        working_dir="/",
        env=pods.environment(pods.NO_OTHER_GPUS),
        security_context=pods.confined("CHOWN", "DAC_OVERRIDE", "FOWNER"),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[core.VolumeMountArgs(name="share", mount_path="/share")],
    )
    return core.PodSpecArgs(
        affinity=ON_ANY_WORKER,
        automount_service_account_token=False,
        containers=[container],
        restart_policy="OnFailure",
        security_context=core.PodSecurityContextArgs(run_as_user=0, run_as_group=0),
        tolerations=pods.ON_GPU_NODES,
        volumes=[core.VolumeArgs(name="share", host_path=source)],
    )
