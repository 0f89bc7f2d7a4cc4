"""Reading from the cluster's API server."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx2
import yaml
from httpx2.websockets import HTTPXWSException
from lightkube import AsyncClient, ConfigError, KubeConfig
from lightkube.config import client_adapter
from lightkube.config.kubeconfig import SingleConfig

from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import listed

Object = Mapping[str, Any]
"""A Kubernetes object as the API server sends it."""


class ClusterAway(OlympiadError):
    """The API server did not answer, or refused."""


@dataclass(frozen=True)
class Access:
    config: SingleConfig = field(repr=False)

    @classmethod
    def from_text(cls, kubeconfig: str) -> "Access":
        return cls._chosen(KubeConfig.from_dict(yaml.safe_load(kubeconfig)), None)

    @classmethod
    def from_file(cls, path: Path, context: str | None = None) -> "Access":
        key = f"cluster.kubeconfig: {path}"
        if not path.is_file():
            raise BadInput(f"{key} does not exist")
        try:
            return cls._chosen(KubeConfig.from_file(path), context)
        except OSError as error:
            raise BadInput(f"{key} cannot be read: {error.strerror}") from None
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
            raise BadInput(f"{key} is not a kubeconfig") from None  # The cause may quote a key.

    @classmethod
    def _chosen(cls, whole: KubeConfig, context: str | None) -> "Access":
        with suppress(ConfigError, KeyError):
            if chosen := whole.get(context):
                return cls(chosen)
        raise BadInput(f"cluster.context: must be one of {listed(whole.contexts)}")

    @asynccontextmanager
    async def http(self) -> AsyncIterator[httpx2.AsyncClient]:
        """For what lightkube has no word for."""
        with self._explained():
            async with client_adapter.AsyncClient(
                self.config, client_adapter.ConnectionParams()
            ) as http:
                yield http

    async def read(self, path: str) -> Any:
        (found,) = await self.read_all(path)
        return found

    async def read_all(self, *paths: str) -> list[Any]:
        """As plain JSON: making lightkube's models of a whole hall takes many times as long."""
        async with self.http() as http:
            return [(await http.get(path, timeout=30)).raise_for_status().json() for path in paths]

    @asynccontextmanager
    async def client(self) -> AsyncIterator[AsyncClient]:
        client = AsyncClient(self.config, timeout=httpx2.Timeout(30))
        try:
            with self._explained():
                yield client
        finally:
            await client.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, HTTPXWSException) as error:
            server, reason = self.config.cluster.server, str(error) or type(error).__name__
            raise ClusterAway(f"the cluster at {server} failed: {reason}") from None
