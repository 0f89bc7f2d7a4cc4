"""How hosts are logged in to. ~/.ssh/config is not read."""

from olympiad.config.addresses import Host
from olympiad.config.fields import LocalFile, Port, Section, written


class Bastion(Section):
    host: Host
    user: str | None = None
    port: Port = 22


class Ssh(Section):
    user: str = "root"
    port: Port = 22
    key: LocalFile | None = None
    """Without one, the SSH agent is asked."""
    known_hosts: LocalFile = written("known_hosts")
    bastion: Bastion | None = None
