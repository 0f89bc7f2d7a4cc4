"""Reading from the cluster's API server."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import yaml
from lightkube import AsyncClient, ConfigError, KubeConfig
from lightkube.config.kubeconfig import SingleConfig

from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import listed

Object = Mapping[str, Any]
"""A Kubernetes object as the API server sends it."""


class ClusterAway(OlympiadError):
    """The API server did not answer, or refused."""


@dataclass(frozen=True)
class Access:
    kubeconfig: Path
    context: str | None = None

    def read(self) -> SingleConfig:
        key = f"cluster.kubeconfig: {self.kubeconfig}"
        if not self.kubeconfig.is_file():
            raise BadInput(f"{key} does not exist")
        try:
            whole = KubeConfig.from_file(self.kubeconfig)
        except OSError as error:
            raise BadInput(f"{key} cannot be read: {error.strerror}") from None
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
            raise BadInput(f"{key} is not a kubeconfig") from None  # The cause may quote a key.
        try:
            chosen = whole.get(self.context)
        except (ConfigError, KeyError):
            chosen = None
        if chosen is None:
            raise BadInput(f"cluster.context: must be one of {listed(whole.contexts)}")
        return chosen

    @asynccontextmanager
    async def client(self) -> AsyncIterator[AsyncClient]:
        config = self.read()
        client = AsyncClient(config, timeout=httpx2.Timeout(30))
        try:
            yield client
        except httpx2.HTTPError as error:
            reason = str(error) or type(error).__name__
            raise ClusterAway(f"the cluster at {config.cluster.server} failed: {reason}") from None
        finally:
            await client.close()
