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
    """The NFS server."""
    path: PlainPath
    """The share's folder there."""
    existing: bool = False
    """Whether it is already exported, and so is never logged in to."""
    format: PlainPath | None = None
    """A blank disk to format for it."""
    ssh: Ssh | None = None
    """Unset, `cluster.rke2.ssh`."""
    mounter: Literal["csi", "kubelet"] = "csi"
    """Who mounts it: csi-driver-nfs, or the kubelet with the worker's own `mount.nfs`."""

    @model_validator(mode="after")
    def _hands_off(self) -> Self:
        if self.existing and (self.format or self.ssh):
            raise ValueError("an existing server is not set up, so it takes neither format nor ssh")
        return self


class HostPath(Section):
    path: RemoteFolder
    """A folder on the workers."""
    shared: bool = False
    """Whether every worker has the same filesystem mounted there."""


def _path_alone(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


_OR_ITS_PATH = BeforeValidator(_path_alone, json_schema_input_type=HostPath | str)


class Storage(Section):
    nfs: Nfs | None = None
    host_path: Annotated[HostPath | None, _OR_ITS_PATH] = None
    """Give this or `nfs`. It may be just the path."""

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
