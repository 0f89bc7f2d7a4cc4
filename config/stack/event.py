"""The stack file as a whole."""

from pydantic import Field

from olympiad.config.stack.sections.backup import Backup, BackupSetting, default_backup
from olympiad.config.stack.sections.cluster import Cluster
from olympiad.config.stack.sections.monitoring import Monitoring
from olympiad.config.stack.sections.network import Destination, Network
from olympiad.config.stack.sections.pools import Pools
from olympiad.config.stack.sections.recovery import Recovery
from olympiad.config.stack.sections.roles import Groups, Roles
from olympiad.config.stack.sections.rounds import History, Round
from olympiad.config.stack.sections.seats import Seats
from olympiad.config.stack.sections.sources import Sources
from olympiad.config.stack.sections.ssh import Ssh
from olympiad.config.stack.sections.staff import Staff
from olympiad.config.stack.sections.storage import Storage
from olympiad.config.stack.sections.tls import Tls
from olympiad.config.stack.sections.versions import Versions
from olympiad.config.stack.values.addresses import DnsName
from olympiad.config.stack.values.fields import Port, Section, Several, Timezone, written
from olympiad.config.stack.values.language import Language
from olympiad.marshal.hall.model.hall_spec import DESK_HOST, LOGIN_HOST, WALL_HOST


class About(Section):
    """`olympiad:event`: what the event is called and where it answers."""

    name: str
    """Printed on the slips."""
    domain: DnsName
    """Seats answer at `seat-01.<domain>` and so on."""
    port: Port = 443
    """The port in their addresses, if something forwards another to Traefik."""
    timezone: Timezone = "UTC"
    """That of the seats and the dashboards."""
    language: Language = "en"
    """That of the slips and the door list: `en` or `ru`."""

    def url(self, hostname: str) -> str:
        return f"https://{hostname}" + ("" if self.port == 443 else f":{self.port}")


class Event(Section):
    """Get one from `load_event`, which also checks the sections against each other."""

    about: About = Field(alias="event")
    cluster: Cluster
    pools: Pools
    seats: Seats
    storage: Storage
    roles: Roles = written({})
    """`contestant` and `jury` always exist."""
    groups: Groups = written({})
    """The role that each group of the roster grants, or `none`. `"*"` is for all other people."""
    staff: Staff = written({"chief": "chief"})
    """Each login of the desk, with its role: `invigilator`, `jury` or `chief`."""
    rounds: Several[Round] = ()
    """In order. With none, the hall is simply open."""
    history: History = written({})
    backup: BackupSetting = None
    """A second copy of the journal, the history, the frozen work, the hand-ins and the tasks.
    Unset, a server that runs no seats keeps as much as is safe on its disk. `false` keeps none."""
    recovery: Recovery = written({})
    monitoring: Monitoring = written({})
    network: Network = written({})
    tls: Tls = written({})
    sources: Sources = written({})
    versions: Versions = written({})

    @property
    def nodes(self) -> tuple[str, ...]:
        """Every host of the cluster, servers first."""
        workers = (host for pool in self.pools.values() for host in pool.hosts)
        return tuple(dict.fromkeys((*self.cluster.servers, *workers)))

    @property
    def hosts(self) -> tuple[str, ...]:
        """The nodes, the NFS server and the two ends of the second copy."""
        server = [nfs.host] if (nfs := self.storage.nfs) else []
        return tuple(dict.fromkeys((*self.nodes, *server, *self.backup_hosts)))

    @property
    def second_copy(self) -> Backup | None:
        """The one that is configured, or else the default one."""
        if self.backup is None:
            return default_backup(self.cluster, self.pools, self.storage)
        return self.backup or None

    @property
    def backup_hosts(self) -> tuple[str, ...]:
        """The one that keeps the second copy, and the one that it copies from."""
        if not (copy := self.second_copy):
            return ()
        return copy.host, copy.source_in(self.pools, self.storage).host

    @property
    def addons(self) -> dict[str, Destination]:
        """The destinations that are the organiser's own services in the cluster, by name."""
        allowed = (*self.network.allow, *(a for role in self.roles.values() for a in role.allow))
        return {each.name: each for each in allowed if each.addon}

    @property
    def monitored(self) -> bool:
        return (
            bool(self.cluster.rke2) if self.monitoring.enabled is None else self.monitoring.enabled
        )

    @property
    def login(self) -> str:
        return f"{LOGIN_HOST}.{self.about.domain}"

    @property
    def desk(self) -> str:
        return f"{DESK_HOST}.{self.about.domain}"

    @property
    def wall(self) -> str:
        return f"{WALL_HOST}.{self.about.domain}"

    @property
    def grafana(self) -> str:
        return f"grafana.{self.about.domain}"

    def pool_of(self, host: str) -> str | None:
        return next((name for name, pool in self.pools.items() if host in pool.hosts), None)

    @property
    def logins(self) -> dict[str, Ssh]:
        """Every host that is set up over SSH, and how it is reached."""
        rke2, nfs = self.cluster.rke2, self.storage.nfs
        logins = dict.fromkeys(self.nodes, rke2.ssh) if rke2 else {}
        if nfs and not nfs.existing and (ssh := nfs.ssh or (rke2 and rke2.ssh)):
            logins.setdefault(nfs.host, ssh)
        if self.backup and (ssh := self.backup.login(self.cluster, self.storage)):
            for host in self.backup_hosts:
                logins.setdefault(host, ssh)
        return logins
