"""The one filesystem behind the hall: a folder for each home, the datasets and the models."""

from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.batch import v1 as batch
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.storage.v1 import StorageClass

from olympiad.components.base import ANEW_IF_STAMPED, EXISTS, Component, meta
from olympiad.components.share.folders import folder_maker
from olympiad.components.volumes import (
    NFS_CLASS,
    NFS_DRIVER,
    NFS_OPTIONS,
    TASKS_NFS_OPTIONS,
    Claim,
    claim_folder,
)
from olympiad.config.stack.sections.storage import Nfs, Storage
from olympiad.names import FOLDER_MAKER, SYSTEM_NAMESPACE

COMMON = {
    "/datasets": ("datasets", "datasets", NFS_OPTIONS),
    "/models": ("models", "models", NFS_OPTIONS),
    "/tasks": ("tasks", "marshal/released", TASKS_NFS_OPTIONS),
    "/opt/olympiad": ("software", "marshal/software", TASKS_NFS_OPTIONS),
}
"""The folders that all seats mount, by their path in a seat. Each has its claim's name, its folder
on the share, and its mount options.
"""


@dataclass(frozen=True)
class ShareArgs:
    storage: Storage
    homes: tuple[str, ...]
    image: str


class Share(Component):
    common: dict[str, Claim]
    """What every seat may read, by the path at which it finds it."""
    preview: Claim
    """The jury's /tasks, which has every round."""
    job: batch.Job | None = None

    def __init__(
        self, name: str, args: ShareArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        self.common = {
            path: claim_folder(self, f"{name}-{claim}", args.storage, folder, options=options)
            for path, (claim, folder, options) in COMMON.items()
        }
        self.preview = claim_folder(
            self, f"{name}-preview", args.storage, "marshal/preview", options=TASKS_NFS_OPTIONS
        )
        if args.storage.nfs and args.storage.mounter == "csi":
            self._storage_class(name, args.storage.nfs)
        if root := self._root(name, args.storage):
            self.job = batch.Job(
                f"{name}-folders",
                metadata=meta(FOLDER_MAKER, SYSTEM_NAMESPACE, annotations=EXISTS),
                spec=folder_maker(root, args.homes, args.image),
                opts=self.child().merge(ANEW_IF_STAMPED),
            )
        self.register_outputs({})

    def _root(self, name: str, storage: Storage) -> core.VolumeArgs | None:
        """The whole share, if its folders are made from inside the cluster."""
        if folder := storage.host_path:
            # A shared filesystem that is not mounted must be noticed, not papered over.
            kind = "Directory" if folder.shared else "DirectoryOrCreate"
            local = core.HostPathVolumeSourceArgs(path=str(folder.path), type=kind)
            return core.VolumeArgs(name="share", host_path=local)
        if storage.nfs and storage.nfs.existing:
            claim = claim_folder(self, f"{name}-root", storage, ".", namespace=SYSTEM_NAMESPACE)
            remote = core.PersistentVolumeClaimVolumeSourceArgs(claim_name=claim.name)
            return core.VolumeArgs(name="share", persistent_volume_claim=remote)
        return None

    def _storage_class(self, name: str, nfs: Nfs) -> None:
        """The storage class for the organiser's own claims. Each gets a folder that is named after
        it, so that it finds its data again in a rebuilt cluster. Homes do not use it.
        """
        StorageClass(
            name,
            metadata=meta(NFS_CLASS),
            provisioner=NFS_DRIVER,
            parameters={
                "server": nfs.host,
                "share": str(nfs.path / "volumes"),
                "subDir": "${pvc.metadata.namespace}/${pvc.metadata.name}",
                "mountPermissions": "0777",
                "onDelete": "retain",
            },
            mount_options=NFS_OPTIONS,
            reclaim_policy="Retain",
            opts=self.child(),
        )
