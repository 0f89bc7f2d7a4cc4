"""`olympiad:backup`: a second machine, which keeps a copy of what only the share holds."""

from collections.abc import Iterator

from olympiad.config.addresses import Host
from olympiad.config.cluster import Cluster
from olympiad.config.fields import Section
from olympiad.config.pools import Pools
from olympiad.config.ssh import Ssh
from olympiad.config.storage import PlainPath, Storage
from olympiad.errors import Problem


class Source(Section):
    host: Host
    """A machine that has the share as a folder."""
    path: PlainPath
    """That folder."""


class Backup(Section):
    host: Host
    """The machine that keeps the copy."""
    path: PlainPath
    """The copy's folder there. Give each share a new one."""
    ssh: Ssh | None = None
    """For it and the source. Unset, `storage.nfs.ssh` or `cluster.rke2.ssh`."""
    source: Source | None = None
    """What it copies from. Unset, the NFS server, or for `hostPath` the first worker."""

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


def backup_cautions(backup: Backup | None, pools: Pools, storage: Storage) -> Iterator[str]:
    if not backup:
        yield "There is no second copy, so losing the share loses all work. Set olympiad:backup."
    elif backup.is_with_the_share(pools, storage):
        yield f"The second copy is on {backup.host} with the share, and would be lost with it."


def backup_can_be_made(
    backup: Backup | None, cluster: Cluster, pools: Pools, storage: Storage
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
