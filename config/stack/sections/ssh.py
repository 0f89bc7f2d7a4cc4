"""The settings with which `olympiad` logs in to hosts. It does not read ~/.ssh/config."""

from olympiad.config.stack.values.addresses import Host
from olympiad.config.stack.values.fields import LocalFile, Port, Section, written


class Bastion(Section):
    host: Host
    """A jump host through which the hosts are reached. It must accept the same key."""
    user: str | None = None
    """The user on the jump host. The default is the same user as on the hosts."""
    port: Port = 22
    """The jump host's SSH port."""


class Ssh(Section):
    user: str = "root"
    """The user to log in as: root, or a user who can use sudo without a password."""
    port: Port = 22
    """The hosts' SSH port."""
    key: LocalFile | None = None
    """The file of a private key without a passphrase. If this is unset, your SSH agent is used."""
    known_hosts: LocalFile = written("known_hosts")
    """The file with the hosts' pinned public keys, which must be Ed25519 or ECDSA keys."""
    bastion: Bastion | None = None
