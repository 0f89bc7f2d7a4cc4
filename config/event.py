"""The stack file as a whole."""

from pydantic import Field

from olympiad.config.addresses import DnsName
from olympiad.config.cluster import Cluster
from olympiad.config.fields import LocalFile, Port, Section, Timezone, written
from olympiad.config.network import Network
from olympiad.config.pools import Pools
from olympiad.config.seats import Seats
from olympiad.config.storage import Storage


class About(Section):
    """`olympiad:event`: what the event is called and where it answers."""

    name: str
    domain: DnsName
    port: Port = 443
    timezone: Timezone = "UTC"

    def url(self, hostname: str) -> str:
        return f"https://{hostname}" + ("" if self.port == 443 else f":{self.port}")


class Tls(Section):
    """`olympiad:tls`: the wildcard certificate, as PEM files."""

    certificate: LocalFile
    key: LocalFile


class Event(Section):
    """Get one from `load_event`, which also checks the sections against each other."""

    about: About = Field(alias="event")
    cluster: Cluster
    pools: Pools
    seats: Seats
    storage: Storage
    network: Network = written({})
    tls: Tls | None = None
