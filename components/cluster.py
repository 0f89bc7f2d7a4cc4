"""The way into the cluster, for Pulumi's provider and for the program's own questions."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import pulumi
import pulumi_kubernetes as k8s

from olympiad.components.base import Component
from olympiad.config.cluster import Cluster
from olympiad.kube import Access
from olympiad.stack import plain_errors

T = TypeVar("T")
_NOT_YET: Any = pulumi.UNKNOWN


@dataclass(frozen=True)
class ConnectionArgs:
    cluster: Cluster


class Connection(Component):
    provider: k8s.Provider

    def __init__(
        self, name: str, args: ConnectionArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        path, context = args.cluster.kubeconfig, args.cluster.context
        self._access = Access(path, context) if path else None
        self.provider = k8s.Provider(
            name,
            # Never left unset: the provider would take whatever cluster ~/.kube/config names.
            kubeconfig=str(path) if path else _NOT_YET,
            context=context,
            # Without this, a moved or renewed kubeconfig could replace every object.
            cluster_identifier="olympiad",
            # Replacing either would replace the seats that mount it.
            enable_config_map_mutable=True,
            enable_secret_mutable=True,
            kube_client_settings=k8s.KubeClientSettingsArgs(qps=200, burst=400),
            opts=self.child(),
        )
        self.register_outputs({})

    def ask(
        self,
        question: Callable[[Access], Awaitable[T]],
        uid: pulumi.Input[str | None],
        otherwise: T,
    ) -> pulumi.Output[T]:
        """Put a question to the cluster once it has given some object this `uid`.

        A program that is only being rendered gets no uids, and `otherwise` for an answer.
        """

        async def answer(known: str | None) -> T:
            if not known or not self._access:
                return otherwise
            with plain_errors():
                return await question(self._access)

        return pulumi.Output.from_input(uid).apply(answer)
