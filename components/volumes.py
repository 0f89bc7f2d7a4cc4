"""A folder of the share, as a claim that a seat can mount."""

import hashlib
from typing import NamedTuple

from pulumi_kubernetes.core import v1 as core

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.config.quantities import format_size
from olympiad.config.storage import Storage
from olympiad.names import NAMESPACE

_NOMINAL = "1Mi"
"""A claim's size enforces nothing, and could not be changed afterwards."""


class Claim(NamedTuple):
    name: str
    resource: core.PersistentVolumeClaim


def claim_folder(
    owner: Component, name: str, storage: Storage, folder: str, size: int | None = None
) -> Claim:
    """Deleting the claim, or its volume, leaves the folder as it is."""
    path = str(storage.root / folder)
    server = storage.nfs.host if storage.nfs else None
    # A volume's source cannot be edited, nor the volume deleted while it is mounted. With the
    # source in its name, a share that moves gets new volumes before the old ones go.
    claim = f"{name}-{hashlib.sha256(f'{server}:{path}'.encode()).hexdigest()[:6]}"
    volume = core.PersistentVolume(
        name,
        metadata=meta(f"{NAMESPACE}-{claim}", annotations=UNAWAITED),
        spec=core.PersistentVolumeSpecArgs(
            access_modes=["ReadWriteMany"],
            capacity={"storage": format_size(size) if size else _NOMINAL},
            claim_ref=core.ObjectReferenceArgs(namespace=NAMESPACE, name=claim),
            persistent_volume_reclaim_policy="Retain",
            nfs=core.NFSVolumeSourceArgs(server=server, path=path) if server else None,
            # `Directory`: a worker without the share must not make an empty home of its own.
            host_path=None
            if server
            else core.HostPathVolumeSourceArgs(path=path, type="Directory"),
        ),
        opts=owner.child(),
    )
    resource = core.PersistentVolumeClaim(
        name,
        metadata=meta(claim, NAMESPACE, annotations=UNAWAITED),
        spec=core.PersistentVolumeClaimSpecArgs(
            access_modes=["ReadWriteMany"],
            resources=core.VolumeResourceRequirementsArgs(requests={"storage": _NOMINAL}),
            storage_class_name="",
            volume_name=f"{NAMESPACE}-{claim}",
        ),
        opts=owner.child(volume),
    )
    return Claim(claim, resource)
