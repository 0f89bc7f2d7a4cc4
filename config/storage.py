"""`olympiad:storage`: the one filesystem that holds every home, the datasets and the models."""

from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from olympiad.config.addresses import Host
from olympiad.config.fields import RemoteFolder, Section


class Nfs(Section):
    host: Host
    path: RemoteFolder


class HostPath(Section):
    path: RemoteFolder
    shared: bool = False
    """Whether every worker has the same filesystem mounted there."""


def _path_alone(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


class Storage(Section):
    nfs: Nfs | None = None
    host_path: Annotated[HostPath | None, BeforeValidator(_path_alone)] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.nfs is None) == (self.host_path is None):
            raise ValueError("give either nfs or hostPath")
        return self

    @property
    def root(self) -> PurePosixPath:
        return next(kind.path for kind in (self.nfs, self.host_path) if kind)
