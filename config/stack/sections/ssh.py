"""How hosts are logged in to. ~/.ssh/config is not read."""

from olympiad.config.stack.values.addresses import Host
from olympiad.config.stack.values.fields import LocalFile, Port, Section, written


class Bastion(Section):
    host: Host
    """A jump host, which takes the same key."""
    user: str | None = None
    """Unset, the same as on the hosts."""
    port: Port = 22
    """Of its sshd."""


class Ssh(Section):
    user: str = "root"
    """Root, or one with sudo that needs no password."""
    port: Port = 22
    """Of sshd."""
    key: LocalFile | None = None
    """A private key without a passphrase. Unset, the SSH agent is asked."""
    known_hosts: LocalFile = written("known_hosts")
    """The pinned host keys: Ed25519 or ECDSA."""
    bastion: Bastion | None = None
