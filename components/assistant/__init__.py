"""The assistant: the proxy that keeps its rules, and the servers of its model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.scheduling.v1 import PriorityClass

from olympiad.components.assistant import servers
from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.marshal import pods
from olympiad.components.marshal.rights import proxy_account
from olympiad.components.routes import Service, route
from olympiad.components.volumes import TASKS_NFS_OPTIONS, claim_folder
from olympiad.components.workstation.secret import openai_variables
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.sections import assistant as section
from olympiad.marshal.assistant.model.settings import (
    API_PORT,
    CHAT_PATH,
    CHAT_PORT,
    MODEL_SERVER,
    PROXY,
    SCORERS,
)
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE, PREFIX
from olympiad.marshal.tasks.model.pushed import AREAS, ASSISTANT
from olympiad.names import APP_LABEL, SYSTEM_NAMESPACE


@dataclass(frozen=True)
class AssistantArgs:
    plan: Plan
    settings: section.Assistant
    keyring: Keyring
    endpoint_key: str = field(repr=False)
    marshal: Sequence[pulumi.Resource] = ()
    """What the proxy waits for. It runs the marshal's code."""


class Assistant(Component):
    proxy: apps.Deployment

    def __init__(
        self, name: str, args: AssistantArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, keyring = args.plan.event, args.keyring
        for_the_proxy = {"key": keyring.logins.secret, "endpoint": args.endpoint_key}
        for_scorers = openai_variables(event, keyring, SCORERS)
        secrets = [
            core.Secret(
                f"{name}-in-{namespace}",
                metadata=meta(PROXY, namespace),
                string_data=pulumi.Output.secret(data),
                opts=self.child(),
            )
            for namespace, data in {
                SYSTEM_NAMESPACE: for_the_proxy,
                GRADING_NAMESPACE: for_scorers,
            }.items()
        ]
        revision = keyring.key("endpoint", args.endpoint_key)[:8]
        self.proxy = apps.Deployment(
            name,
            metadata=meta(PROXY, SYSTEM_NAMESPACE, annotations=UNAWAITED),
            spec=pods.assistant_proxy(event.versions.marshal_image, revision),
            opts=self.child(*args.marshal, *secrets, *proxy_account(self, name)),
        )
        core.Service(
            name,
            metadata=meta(PROXY, SYSTEM_NAMESPACE, annotations=UNAWAITED),
            spec=core.ServiceSpecArgs(
                cluster_ip=str(section.api_address(event.network.services)),
                selector={APP_LABEL: PROXY},
                ports=[
                    core.ServicePortArgs(name="http", port=CHAT_PORT),
                    core.ServicePortArgs(name="api", port=API_PORT),
                ],
            ),
            opts=self.child(),
        )
        any_host, path = f"*.{event.about.domain}", f"{PREFIX}/{CHAT_PATH}"
        route(self, name, event, any_host, Service(PROXY, SYSTEM_NAMESPACE), path, exact=True)
        if args.plan.servers:
            self._servers(name, args)
        self.register_outputs({})

    def _servers(self, name: str, args: AssistantArgs) -> None:
        storage, folder = args.plan.event.storage, AREAS[ASSISTANT]
        model = claim_folder(
            self, f"{name}-model", storage, folder, None, SYSTEM_NAMESPACE, TASKS_NFS_OPTIONS
        )
        # This is below every seat's priority, so a guaranteed seat displaces a server.
        priority = PriorityClass(
            name,
            metadata=meta(servers.PRIORITY),
            value=-15,
            preemption_policy="Never",
            opts=self.child(),
        )
        for places in args.plan.servers:
            called = f"{MODEL_SERVER}-{'extra' if places.is_extra else 'spare'}-{places.pool}"
            apps.Deployment(
                f"{name}-{called}",
                metadata=meta(called, SYSTEM_NAMESPACE, annotations=UNAWAITED),
                spec=servers.servers(args.settings, places, model.name),
                opts=self.child(*args.marshal, model.resource, priority),
            )
