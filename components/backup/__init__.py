"""The second copy: a host that pulls the journal, history and tasks from the share with rsync."""

from dataclasses import dataclass
from datetime import timedelta

import pulumi

from olympiad.components.backup import scripts
from olympiad.components.base import Component
from olympiad.components.remote import run_script
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.backup import Backup

DEADLINE = timedelta(minutes=20)


@dataclass(frozen=True)
class SecondCopyArgs:
    event: Event
    backup: Backup
    keyring: Keyring


class SecondCopy(Component):
    def __init__(
        self, name: str, args: SecondCopyArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, backup, logins = args.event, args.backup, args.event.logins
        key = scripts.derive_key(args.keyring)
        source, copier = scripts.source(event, backup, key), scripts.copier(event, backup, key)
        offered = run_script(self, f"{name}-source", source, logins[source.host], DEADLINE)
        run_script(self, f"{name}-copier", copier, logins[copier.host], DEADLINE, offered)
        self.register_outputs({})
