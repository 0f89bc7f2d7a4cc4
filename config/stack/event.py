"""The stack file as a whole."""

from pydantic import Field

from olympiad.config.stack.sections.assistant import Assistant
from olympiad.config.stack.sections.backup import Backup, BackupSetting, default_backup
from olympiad.config.stack.sections.cluster import Cluster
from olympiad.config.stack.sections.monitoring import Monitoring
from olympiad.config.stack.sections.network import Destination, Network
from olympiad.config.stack.sections.pools import Pools
from olympiad.config.stack.sections.recovery import Recovery
from olympiad.config.stack.sections.results import Results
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
from olympiad.marshal.assistant.model.settings import Limits
from olympiad.marshal.hall.model.hall_spec import DESK_HOST, LOGIN_HOST, WALL_HOST


class About(Section):
    """`olympiad:event`: what the event is called and where it answers."""

    name: str
    """The event's name, which is printed on the slips."""
    domain: DnsName
    """The hall's DNS domain. Seats answer at `seat-01.<domain>` and so on."""
    port: Port = 443
    """The HTTPS port in the hall's addresses.

    Change it if something forwards another port to Traefik.
    """
    timezone: Timezone = "UTC"
    """The time zone of the rounds' start times, the seats and the dashboards, like `Europe/Moscow`.
    """
    language: Language = "en"
    """The language of the door list, and of the slips of people who have none of their own: `en`,
    `ru`, or [one that you add](languages.md#the-pages-and-slips).
    """
    statement_language: Language | None = None
    """The language of the official statements, if it is not `event.language`."""

    def url(self, hostname: str) -> str:
        return f"https://{hostname}" + ("" if self.port == 443 else f":{self.port}")


class Event(Section):
    """All the settings of a stack file.

    Get one from `load_event`, which also checks the sections against each other.
    """

    about: About = Field(alias="event")
    """What the event is called, and at which addresses it answers."""
    cluster: Cluster
    """The Kubernetes cluster: one that `olympiad` installs on bare hosts, or one that you have."""
    pools: Pools
    """The workers that run the seats. Each pool is a group of workers with the same hardware."""
    seats: Seats
    """How many workstations there are, and what each of them gets."""
    storage: Storage
    """The share, which is the one filesystem that holds all homes, tasks and data."""
    roles: Roles = written({})
    """Kinds of people, and what their seats get. The roles `contestant` and `jury` always exist."""
    groups: Groups = written({})
    """For each group in the roster, the role that it grants, or `none` for no seat.

    The key `"*"` sets the role of people whose groups grant nothing.
    """
    staff: Staff = written({"chief": "chief"})
    """The logins of the staff's web page, the desk.

    Each has a role: `invigilator`, `jury` or `chief`.
    """
    rounds: Several[Round] = ()
    """The contest's rounds, in order. If there are none, the seats are always open."""
    assistant: Assistant | None = None
    """A language model that contestants may ask. If this is unset, there is none."""
    results: Results = written({})
    """The rulebook: how points are rounded, how ties are broken, and who gets which medal."""
    history: History = written({})
    """The snapshots that are taken of each home."""
    backup: BackupSetting = None
    """Where a second copy of the journal, the history, the frozen work, the hand-ins and the tasks
    is kept. If this is unset, a server that runs no seats keeps as much as safely fits on its disk.
    If it is `false`, no copy is kept.
    """
    recovery: Recovery = written({})
    """What the hall does when a worker is lost."""
    monitoring: Monitoring = written({})
    """Prometheus and Grafana, and where alerts are sent."""
    network: Network = written({})
    """What seats may connect to, where people may log in from, and the cluster's addresses."""
    tls: Tls = written({})
    """Where the hall's HTTPS certificate comes from."""
    sources: Sources = written({})
    """Where software is downloaded from."""
    versions: Versions = written({})
    """The versions of the software that is deployed."""

    @property
    def nodes(self) -> tuple[str, ...]:
        """Every host of the cluster, servers first."""
        workers = (host for pool in self.pools.values() for host in pool.hosts)
        return tuple(dict.fromkeys((*self.cluster.servers, *workers)))

    @property
    def hosts(self) -> tuple[str, ...]:
        """Every machine of the event: the nodes, the NFS server and the `backup_hosts`."""
        server = [nfs.host] if (nfs := self.storage.nfs) else []
        return tuple(dict.fromkeys((*self.nodes, *server, *self.backup_hosts)))

    @property
    def second_copy(self) -> Backup | None:
        """The settings of the second copy: those in the stack file, or else the default ones."""
        if self.backup is None:
            return default_backup(self.cluster, self.pools, self.storage)
        return self.backup or None

    @property
    def backup_hosts(self) -> tuple[str, ...]:
        """The host that keeps the second copy, and the host that it copies from."""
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

    @property
    def servers_images(self) -> tuple[str, ...]:
        """The image of the assistant's servers, if the hall has any."""
        return (self.assistant.image,) if self.assistant and self.assistant.own_model else ()

    def assistant_limits(self, role: str) -> Limits | None:
        """A role's share of the assistant, or None if it has none."""
        own = self.roles[role].assistant if role in self.roles else None
        limits = self.assistant.limits_with(own) if self.assistant else None
        return limits if limits and limits.messages else None

    def pool_of(self, host: str) -> str | None:
        return next((name for name, pool in self.pools.items() if host in pool.hosts), None)

    @property
    def logins(self) -> dict[str, Ssh]:
        """The SSH settings of every host that `olympiad` logs in to."""
        rke2, nfs = self.cluster.rke2, self.storage.nfs
        logins = dict.fromkeys(self.nodes, rke2.ssh) if rke2 else {}
        if nfs and not nfs.existing and (ssh := nfs.ssh or (rke2 and rke2.ssh)):
            logins.setdefault(nfs.host, ssh)
        if self.backup and (ssh := self.backup.login(self.cluster, self.storage)):
            for host in self.backup_hosts:
                logins.setdefault(host, ssh)
        return logins
