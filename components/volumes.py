"""A folder of the share, as a claim that a pod can mount."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from pulumi_kubernetes.core import v1 as core

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.pods import nodes_with
from olympiad.config.stack.sections.storage import Storage
from olympiad.config.stack.values.quantities import format_size
from olympiad.names import NAMESPACE, POOL_LABEL

NFS_CLASS = "olympiad-nfs"
NFS_DRIVER = "nfs.csi.k8s.io"
NFS_OPTIONS = ["nfsvers=4.1", "hard", "noatime"]
"""The options of the seats' NFS mounts. With `hard`, a save waits while the server is away, and
does not fail.
"""
STEWARD_NFS_OPTIONS = ["nfsvers=4", *NFS_OPTIONS[1:]]
"""The steward's mount uses the latest NFS version that the server speaks. From 4.2 on, the server
can clone or copy a file by itself.
"""
TASKS_NFS_OPTIONS = [*NFS_OPTIONS, "lookupcache=positive"]
"""The mount of the tasks does not cache missing names. Otherwise a worker that looked for a round's
tasks too early would miss them for up to a minute.
"""

_NOMINAL = "1Mi"
"""The size that is written into a claim. It enforces nothing, and a real size could not be changed
afterwards.
"""


class Claim(NamedTuple):
    name: str
    resource: core.PersistentVolumeClaim


def claim_folder(
    owner: Component,
    name: str,
    storage: Storage,
    folder: str,
    size: int | None = None,
    namespace: str = NAMESPACE,
    options: Sequence[str] = tuple(NFS_OPTIONS),
) -> Claim:
    """Make a volume and a claim for one folder of the share. Deleting either leaves the folder as
    it is.
    """
    path = str(storage.root / folder)
    server, by_the_kubelet = storage.nfs and storage.nfs.host, storage.mounter == "kubelet"
    # A volume's source cannot be edited, nor the volume deleted while it is mounted. With the
    # source in its name, a share that moves gets new volumes before the old ones go.
    source = f"{server}:{path}" + " by the kubelet" * by_the_kubelet
    claim = f"{name}-{hashlib.sha256(source.encode()).hexdigest()[:6]}"
    volume_name, storage_class = f"{namespace}-{claim}", NFS_CLASS if server else ""
    local = plain = by_csi = None
    if not server:
        # Unlike a hostPath, a local volume is measured by the kubelet. A worker that lacks the
        # share does not make an empty one.
        local = core.LocalVolumeSourceArgs(path=path)
    elif by_the_kubelet:
        plain = core.NFSVolumeSourceArgs(server=server, path=path)
    else:
        by_csi = core.CSIPersistentVolumeSourceArgs(
            driver=NFS_DRIVER,
            volume_handle=f"{server}#{path.lstrip('/')}##{volume_name}#retain",
            volume_attributes={"server": server, "share": path},
        )
    volume = core.PersistentVolume(
        name,
        metadata=meta(volume_name, annotations=UNAWAITED),
        spec=core.PersistentVolumeSpecArgs(
            access_modes=["ReadWriteMany"],
            capacity={"storage": format_size(size) if size else _NOMINAL},
            claim_ref=core.ObjectReferenceArgs(namespace=namespace, name=claim),
            persistent_volume_reclaim_policy="Retain",
            storage_class_name=storage_class or None,
            csi=by_csi,
            nfs=plain,
            mount_options=list(options) if server else None,
            local=local,
            node_affinity=on_nodes_with(POOL_LABEL) if local else None,
        ),
        opts=owner.child(),
    )
    resource = core.PersistentVolumeClaim(
        name,
        metadata=meta(claim, namespace, annotations=UNAWAITED),
        spec=core.PersistentVolumeClaimSpecArgs(
            access_modes=["ReadWriteMany"],
            resources=core.VolumeResourceRequirementsArgs(requests={"storage": _NOMINAL}),
            storage_class_name=storage_class,
            volume_name=volume_name,
        ),
        opts=owner.child(volume),
    )
    return Claim(claim, resource)


def on_nodes_with(label: str) -> core.VolumeNodeAffinityArgs:
    return core.VolumeNodeAffinityArgs(required=nodes_with(label))
