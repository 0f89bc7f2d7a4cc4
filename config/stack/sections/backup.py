"""`olympiad:backup`: a second machine, which keeps a copy of what only the share holds."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BeforeValidator, ValidationInfo

from olympiad.config.stack.sections.cluster import Cluster
from olympiad.config.stack.sections.pools import Pools
from olympiad.config.stack.sections.ssh import Ssh
from olympiad.config.stack.sections.storage import PlainPath, Storage
from olympiad.config.stack.values.addresses import Host
from olympiad.config.stack.values.fields import Section
from olympiad.errors import Problem


class Source(Section):
    host: Host
    """A machine that has the share as a local folder."""
    path: PlainPath
    """The share's folder on that machine."""


class Backup(Section):
    host: Host
    """The machine that keeps the copy."""
    path: PlainPath
    """The folder for the copy on that machine. Use a new folder for each new share."""
    ssh: Ssh | None = None
    """How to log in to the backup host and the source.

    The default is `storage.nfs.ssh`, or else `cluster.rke2.ssh`.
    """
    source: Source | None = None
    """Where the files are copied from.

    The default is the NFS server, or with `hostPath` the first worker.
    """

    def login(self, cluster: Cluster, storage: Storage) -> Ssh | None:
        return (
            self.ssh
            or (storage.nfs.ssh if storage.nfs else None)
            or (cluster.rke2.ssh if cluster.rke2 else None)
        )

    def source_in(self, pools: Pools, storage: Storage) -> Source:
        worker = pools[min(pools)].hosts[0]  # By name: Pulumi does not keep the file's order.
        host = storage.nfs.host if storage.nfs else worker
        return self.source or Source.model_construct(host=host, path=storage.root)

    def is_with_the_share(self, pools: Pools, storage: Storage) -> bool:
        if folder := storage.host_path:
            return not folder.shared and self.host == self.source_in(pools, storage).host
        return bool(storage.nfs and self.host == storage.nfs.host)


class DefaultBackup(Backup):
    """The copy that a server keeps by default.

    It takes only a part of the disk, which etcd also uses.
    """


DEFAULT_PATH, MOUNTED_AT = PurePosixPath("/var/lib"), PurePosixPath("/mnt/olympiad-share")
DISK_PARTS, FREE_PARTS = 4, 5
"""The default copy takes at most a quarter of its disk, and leaves a fifth free. See copy.sh."""


def default_backup_on(server: str, storage: Storage) -> DefaultBackup:
    """The settings of a default copy on that server.

    `olympiad` never logs in to an `existing` NFS server, so for such a share the server mounts the
    share itself and is its own source.
    """
    mounts = storage.nfs and storage.nfs.existing
    source = Source.model_construct(host=server, path=MOUNTED_AT) if mounts else None
    return DefaultBackup.model_construct(host=server, path=DEFAULT_PATH, source=source)


def default_backup(cluster: Cluster, pools: Pools, storage: Storage) -> DefaultBackup | None:
    """The copy on the first server that neither runs seats nor holds the share, if there is one."""
    taken = {host for pool in pools.values() for host in pool.hosts}
    taken |= {storage.nfs.host} if storage.nfs else set()
    free = (server for server in cluster.servers if server not in taken)
    return next((default_backup_on(server, storage) for server in free), None)


def _settings_or_switch(value: object, info: ValidationInfo) -> Backup | Literal[False] | None:
    if isinstance(value, dict | Backup):
        return Backup.model_validate(value, context=info.context)
    if value is False or value == "false":  # `pulumi config set` writes it as text.
        return False
    if value is None or value is True or value == "true":
        return None
    raise ValueError("must be false, or a group of settings with host and path")


BackupSetting = Annotated[
    Backup | Literal[False] | None,
    BeforeValidator(_settings_or_switch, json_schema_input_type=Backup | bool | None),
]


def backup_cautions(
    setting: BackupSetting, backup: Backup | None, pools: Pools, storage: Storage
) -> Iterator[str]:
    """Warn if there is no second copy, or if it would be lost with the share.

    `setting` is what the stack file says, and `backup` is the copy that results from it.
    """
    if not backup:
        cure = "Take out `olympiad:backup: false`." if setting is False else "Set olympiad:backup."
        yield f"There is no second copy, so losing the share loses all work. {cure}"
    elif backup.is_with_the_share(pools, storage):
        yield f"The second copy is on {backup.host} with the share, and would be lost with it."


def backup_can_be_made(
    backup: BackupSetting, cluster: Cluster, pools: Pools, storage: Storage
) -> Iterator[Problem]:
    if not backup:
        return
    source, nfs = backup.source_in(pools, storage), storage.nfs
    if not backup.login(cluster, storage):
        yield Problem("backup.ssh", f"is needed to log in to {backup.host} and {source.host}")
    if nfs and nfs.existing and not backup.source:
        yield Problem(
            "backup.source",
            "an existing NFS server is never logged in to, so name a host and a path at which the "
            "share is mounted. That may be backup.host itself",
        )
    if backup.is_with_the_share(pools, storage) and not backup.source:
        yield Problem(
            "backup.host",
            f"{backup.host} holds the share, and would be lost with it. If it is the only machine "
            "left, say so by naming it in backup.source too",
        )
    elif backup.path.is_relative_to(source.path) and (backup.host == source.host or not nfs):
        yield Problem("backup.path", f"{backup.path} must not be within the share, {source.path}")
