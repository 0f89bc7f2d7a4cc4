"""The job that makes the homes where no script of ours runs on the storage's own machine."""

from collections.abc import Sequence
from importlib.resources import files

from pulumi_kubernetes.batch import v1 as batch
from pulumi_kubernetes.core import v1 as core

from olympiad.components import pods
from olympiad.components.workers import ON_ANY_WORKER
from olympiad.names import FOLDER_MAKER


def folder_maker(share: core.VolumeArgs, homes: Sequence[str], image: str) -> batch.JobSpecArgs:
    """The Job that makes the homes.

    On a host's folder it runs as root; on NFS, which squashes root, as a contestant.
    """
    as_root = share.host_path is not None
    script = files(__package__).joinpath("folders.sh").read_text()
    container = core.ContainerArgs(
        name=FOLDER_MAKER,
        image=image,
        image_pull_policy="IfNotPresent",
        command=["sh", "-c", script, "folders.sh", "/share", f"{pods.UID}:{pods.GID}"],
        args=homes,
        working_dir="/",
        env=pods.environment(pods.NO_OTHER_GPUS),
        security_context=pods.confined(*(("CHOWN", "DAC_OVERRIDE", "FOWNER") if as_root else ())),
        termination_message_policy="FallbackToLogsOnError",
        volume_mounts=[core.VolumeMountArgs(name=share.name, mount_path="/share")],
    )
    root = core.PodSecurityContextArgs(run_as_user=0, run_as_group=0)
    pod = core.PodSpecArgs(
        affinity=ON_ANY_WORKER,
        automount_service_account_token=False,
        containers=[container],
        restart_policy="OnFailure",
        security_context=root if as_root else pods.AS_CONTESTANT,
        tolerations=pods.ON_GPU_NODES,
        volumes=[share],
    )
    return pods.until_done(FOLDER_MAKER, pod)
