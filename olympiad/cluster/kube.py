"""Reading from the cluster's API server."""

import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
from httpx2.websockets import HTTPXWSException
from lightkube import AsyncClient, ConfigError, KubeConfig
from lightkube.config import client_adapter
from lightkube.config.kubeconfig import SingleConfig
from lightkube.config.models import User

from olympiad.cluster.exec_credentials import with_credentials
from olympiad.config.stack import yaml_text
from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import listed

Object = Mapping[str, Any]
"""A Kubernetes object as the API server sends it."""
_DATED_SECONDS = 15


class ClusterAway(OlympiadError):
    """The API server did not answer, or refused."""


@dataclass(frozen=True)
class Access:
    config: SingleConfig = field(repr=False)
    server_name: str | None = None
    """The name in the server's certificate, if that differs from the host in its address."""
    proxy: str | None = field(default=None, repr=False)

    @classmethod
    def from_text(cls, kubeconfig: str) -> "Access":
        return cls._chosen(yaml_text.load(kubeconfig), None, None)

    @classmethod
    def from_file(cls, path: Path, context: str | None = None) -> "Access":
        key = f"cluster.kubeconfig: {path}"
        if not path.is_file():
            raise BadInput(f"{key} does not exist")
        try:
            return cls._chosen(yaml_text.load(path.read_bytes()), path, context)
        except OSError as error:
            raise BadInput(f"{key} cannot be read: {error.strerror}") from None
        except (yaml_text.YAMLError, AttributeError, KeyError, TypeError, ValueError):
            raise BadInput(f"{key} is not a kubeconfig") from None  # The cause may quote a key.

    @classmethod
    def _chosen(cls, document: Any, path: Path | None, context: str | None) -> "Access":
        whole = KubeConfig.from_dict(document, path)
        clusters = {each["name"]: each["cluster"] for each in document["clusters"]}
        with suppress(ConfigError, KeyError):
            if chosen := whole.get(context):
                cluster = clusters[chosen.context.cluster]
                return cls(chosen, cluster.get("tls-server-name"), cluster.get("proxy-url"))
        raise BadInput(f"cluster.context: must be one of {listed(whole.contexts)}")

    def trust(self) -> ssl.SSLContext:
        """The TLS settings, with the client's certificate if the kubeconfig has one."""
        config = with_credentials(self.config)
        trust = client_adapter.verify_cluster(
            config.cluster, config.user or User(), config.abs_file
        )
        if name := self.server_name:

            def as_named(wrap: Callable[..., Any], *ends: object, **_: object) -> Any:
                return wrap(*ends[:2], server_hostname=name)

            for method in ("wrap_bio", "wrap_socket"):
                setattr(trust, method, partial(as_named, getattr(trust, method)))
        return trust

    def _transport(self, kind: Any = httpx2.AsyncHTTPTransport) -> Any:
        """A transport for a server with its own name or proxy, or else None.

        With None the client makes its own transport, which heeds the environment's proxy.
        """
        if self.server_name or self.proxy:
            return kind(verify=self.trust(), proxy=self.proxy)
        return None

    @asynccontextmanager
    async def http(self) -> AsyncIterator[httpx2.AsyncClient]:
        """An HTTP client for the API server, for requests that lightkube has no method for."""
        with self.explained():
            how = client_adapter.ConnectionParams(transport=self._transport())
            async with client_adapter.AsyncClient(with_credentials(self.config), how) as http:
                yield http

    def blocking_http(self) -> httpx2.Client:
        how = client_adapter.ConnectionParams(transport=self._transport(httpx2.HTTPTransport))
        return client_adapter.Client(with_credentials(self.config), how)

    async def read(self, path: str) -> Any:
        (found,) = await self.read_all(path)
        return found

    async def read_dated(self, path: str) -> tuple[Any, float]:
        """An object and the cluster's time.

        The server gives only whole seconds, so this machine's time is used if the two agree.
        """
        async with self.http() as http:
            answer = (await http.get(path, timeout=_DATED_SECONDS)).raise_for_status()
        ours, theirs = time.time(), parsedate_to_datetime(answer.headers["Date"]).timestamp() + 0.5
        return answer.json(), ours if abs(ours - theirs) < 2 else theirs

    async def patch(self, path: str, changes: Object) -> None:
        kind = {"Content-Type": "application/merge-patch+json"}
        async with self.http() as http:
            (await http.patch(path, json=changes, headers=kind, timeout=30)).raise_for_status()

    def at(self, server: str) -> "Access":
        """The same login, at another of the cluster's servers."""
        cluster = copy(self.config.cluster)
        cluster.server = server
        return replace(self, config=self.config._replace(cluster=cluster))

    async def read_all(self, *paths: str) -> list[Any]:
        """Objects as plain JSON: making lightkube's models of a whole hall takes many times as
        long.
        """
        async with self.http() as http:
            return [(await http.get(path, timeout=30)).raise_for_status().json() for path in paths]

    @asynccontextmanager
    async def client(self) -> AsyncIterator[AsyncClient]:
        config = with_credentials(self.config)
        client = AsyncClient(config, timeout=httpx2.Timeout(30), transport=self._transport())
        try:
            with self.explained():
                yield client
        finally:
            await client.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, HTTPXWSException) as error:
            server, reason = self.config.cluster.server, str(error) or type(error).__name__
            raise ClusterAway(f"the cluster at {server} failed: {reason}") from None
