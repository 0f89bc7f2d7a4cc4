"""`olympiad:storage`: the one filesystem that holds every home, the datasets and the models."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from olympiad.config.stack.sections.ssh import Ssh
from olympiad.config.stack.values.addresses import Host
from olympiad.config.stack.values.fields import RemoteFolder, Section


def _plain(path: PurePosixPath) -> PurePosixPath:
    if not re.fullmatch(r"[\w./:+-]+", str(path), re.ASCII):  # fstab and exports have no quotes.
        raise ValueError(f"'{path}' may hold only ASCII letters, digits and . _ : + - /")
    return path


PlainPath = Annotated[RemoteFolder, AfterValidator(_plain)]


class Nfs(Section):
    host: Host
    """The address or name of the NFS server."""
    path: PlainPath
    """The share's folder on the NFS server."""
    existing: bool = False
    """Whether the folder is already exported. If so, `olympiad` never logs in to the server."""
    format: PlainPath | None = None
    """A blank disk, like `/dev/sdb`, to format and use for the share."""
    ssh: Ssh | None = None
    """How to log in to the NFS server. The default is `cluster.rke2.ssh`."""
    mounter: Literal["csi", "kubelet"] = "csi"
    """What mounts the share on the workers: the chart csi-driver-nfs (`csi`), or the kubelet with
    the worker's own `mount.nfs` (`kubelet`).
    """

    @model_validator(mode="after")
    def _hands_off(self) -> Self:
        if self.existing and (self.format or self.ssh):
            raise ValueError("an existing server is not set up, so it takes neither format nor ssh")
        return self


class HostPath(Section):
    path: RemoteFolder
    """The share's folder on the workers."""
    shared: bool = False
    """Whether every worker has the same filesystem mounted at that path."""


def _path_alone(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


_OR_ITS_PATH = BeforeValidator(_path_alone, json_schema_input_type=HostPath | str)


class Storage(Section):
    nfs: Nfs | None = None
    host_path: Annotated[HostPath | None, _OR_ITS_PATH] = None
    """A folder on the workers to use as the share.

    Give either this or `nfs`. You may write just the path, as in `hostPath: /srv/olympiad`.
    """

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.nfs is None) == (self.host_path is None):
            raise ValueError("give either nfs or hostPath")
        return self

    @property
    def mounter(self) -> str | None:
        return self.nfs.mounter if self.nfs else None

    @property
    def root(self) -> PurePosixPath:
        return next(kind.path for kind in (self.nfs, self.host_path) if kind)
