"""The scripts beside this file, each with its values, and the key that joins their two hosts."""

from dataclasses import dataclass, field
from importlib.resources import files

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from olympiad.components import pods
from olympiad.components.rke2.scripts import proxy_values
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.backup import MOUNTED_AT, Backup, DefaultBackup
from olympiad.deploy.hosts.keys import pinned_key
from olympiad.deploy.hosts.script import Script, Value

_HERE = files(__package__)
_PROGRAM = "/usr/local/sbin/olympiad-copy"


@dataclass(frozen=True)
class SshKey:
    public: str
    private: str = field(repr=False)


def derive_key(keyring: Keyring) -> SshKey:
    """The SSH key with which the backup host reaches the share.

    It is ECDSA in PEM form, because OpenSSH's own form is salted, and so each `up` would see a
    changed script.
    """
    key = ec.derive_private_key(int(keyring.key("backup")[:62], 16), ec.SECP256R1())
    return SshKey(
        key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode(),
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
    )


def command(backup: Backup) -> list[str]:
    """The command that runs copy.sh on the backup host. The caller adds the action."""
    return [_PROGRAM, str(backup.path / "olympiad-copy"), "share::"]


def source(event: Event, backup: Backup, key: SshKey) -> Script:
    share, nfs = backup.source_in(event.pools, event.storage), event.storage.nfs
    is_mounted = isinstance(backup, DefaultBackup) and share.path == MOUNTED_AT
    values: dict[str, Value] = {
        "path": str(share.path),
        "user": event.logins[share.host].user,
        "uid": pods.UID,
        "gid": pods.GID,
        "public_key": key.public,
        "nfs_export": f"{nfs.host}:{nfs.path}" if nfs and is_mounted else "",
    }
    return Script(_HERE / "source.sh", share.host, values | _package_values(event, backup))


def copier(event: Event, backup: Backup, key: SshKey) -> Script:
    """The script that sets up the backup host. On a server that no longer makes the default copy,
    it only lets a restore reach the share.
    """
    action = "pull-what-fits" if isinstance(backup, DefaultBackup) else "pull"
    host = backup.source_in(event.pools, event.storage).host
    ssh = event.logins[host]
    values: dict[str, Value] = {
        "source": host,
        "user": ssh.user,
        "port": ssh.port,
        "host_key": pinned_key(ssh, host, ssh.port) or "",
        "private_key": key.private,
        "command": command(backup),
        "action": action if backup == event.second_copy else "",
        "program": (_HERE / "copy.sh").read_text(),
    }
    return Script(_HERE / "copier.sh", backup.host, values | _package_values(event, backup))


def holder(backup: DefaultBackup, *, stop: bool = False, discard: bool = False) -> Script:
    """The script that prints the time of the default copy on a server, if it holds one."""
    values = {"folder": command(backup)[1], "stop": "y" * stop, "discard": "y" * discard}
    return Script(_HERE / "holder.sh", backup.host, values)


def _package_values(event: Event, backup: Backup) -> dict[str, Value]:
    """The values for installing rsync. With a bundle there is no internet, so the default copy does
    not try, which would hold up each `up`.
    """
    is_offline = isinstance(backup, DefaultBackup) and bool(event.sources.bundle)
    return {"offline": "y" * is_offline, **proxy_values(event)}
