"""The way into the cluster, for Pulumi's provider and for the program's own questions."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pulumi
import pulumi_kubernetes as k8s

from olympiad.cluster.kube import Access
from olympiad.components.base import Component, plain_errors

T = TypeVar("T")


@dataclass(frozen=True)
class ConnectionArgs:
    kubeconfig: Path | pulumi.Output[str]
    """The kubeconfig: the organiser's own file, or the secret text that an RKE2 server gave."""
    context: str | None = None


class Connection(Component):
    provider: k8s.Provider

    def __init__(
        self, name: str, args: ConnectionArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        self._args, given = args, args.kubeconfig
        self.provider = k8s.Provider(
            name,
            kubeconfig=str(given) if isinstance(given, Path) else given,
            context=args.context,
            # Without this, a kubeconfig that moves or is read again could replace every object.
            cluster_identifier="olympiad",
            # Change ConfigMaps and Secrets in place. Replacing one replaces the seats that mount
            # it.
            enable_config_map_mutable=True,
            enable_secret_mutable=True,
            kube_client_settings=k8s.KubeClientSettingsArgs(qps=1000, burst=2000),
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
        given, context = self._args.kubeconfig, self._args.context

        async def answer(known: str | None, text: str) -> T:
            if not known:
                return otherwise
            with plain_errors():
                from_file = isinstance(given, Path) and Access.from_file(given, context)
                return await question(from_file or Access.from_text(text))

        text = "" if isinstance(given, Path) else given
        return pulumi.Output.all(uid, text).apply(lambda known: answer(*known))
