"""What a host's facts mean for the event. Pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from olympiad.components.rke2.files import interface_of
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.plan.share_size import ShareSize
from olympiad.config.stack.sections.backup import DISK_PARTS, FREE_PARTS, DefaultBackup
from olympiad.config.stack.sections.pools import Gpu, Pool
from olympiad.config.stack.sections.versions import SEAT_IMAGE
from olympiad.config.stack.values.gpus import FIRST_TURING, LAST_DRIVER_BEFORE_TURING, PCI_IDS
from olympiad.config.stack.values.quantities import GIB, MIB, format_cpu, rounded_size
from olympiad.deploy.doctor.finding import Finding
from olympiad.prose import counted, listed

Verdict = tuple[str, str] | None
"""The problem and its remedy, if there is one."""

MOST_SKEW_SECONDS = 5
_OLDEST = {"ubuntu": 22, "debian": 12, "rhel": 8}
_DRIVER_IMAGES = {
    *(f"ubuntu{version}" for version in ("22.04", "24.04", "26.04")),
    *(f"{name}{major}" for name in ("rhel", "rocky") for major in (8, 9, 10)),
}
"""The systems that NVIDIA's driver image is built for, as its tags name them."""
_COPY_A_SEAT = 100 * MIB
"""A generous guess at one seat's notebooks, sources and hand-ins."""
_NODE_PORTS, _SERVER_PORTS = {80, 443, 5001, 9091, 9099, 9345, 10250}, {2379, 2380, 6443}
_NODE_EXPORTER_PORT = 9100


@dataclass(frozen=True)
class HostFacts:
    plan: Plan
    host: str
    facts: Mapping[str, str]
    skew: float
    server_is_closed: bool = False
    """Whether the first server already admits only the cluster's own hosts."""

    @property
    def listening(self) -> set[int]:
        return set(map(int, self.facts["listening"].split()))

    @property
    def is_node(self) -> bool:
        return bool(self.plan.event.cluster.rke2) and self.host in self.plan.event.nodes

    @property
    def system(self) -> str:
        """The host's operating system as the GPU Operator names it, such as `ubuntu24.04` or
        `rhel9`.
        """
        name, version = self.facts["os"], self.facts["os_version"]
        return name + (version.partition(".")[0] if name in ("rhel", "rocky") else version)

    @property
    def gpu(self) -> Gpu | None:
        pool = self.plan.event.pool_of(self.host)
        return self.plan.event.pools[pool].gpu if pool and self.plan.event.cluster.rke2 else None

    def findings(self) -> Iterator[Finding]:
        event, pool = self.plan.event, self.plan.event.pool_of(self.host)
        is_node = self.is_node
        verdicts = {"os": self._os(), "clock": self._clock(), "disk": self._disk(is_node)}
        if event.sources.bundle:
            verdicts["packages"] = self._packages(is_node)
        if is_node:
            verdicts |= {"cgroup": self._cgroup(), "ports": self._routes() or self._ports()}
        if is_node and pool:
            hardware = event.pools[pool]
            verdicts |= {"cpu": self._cpu(pool, hardware), "memory": self._memory(pool, hardware)}
            verdicts |= {"gpu": self._gpu(pool, hardware.gpu)} if hardware.gpu else {}
        for check, verdict in verdicts.items():
            yield Finding(self.host, check, *(verdict or ()))
        if self.gpu and self.gpu.driver == "operator" and (kernel := self.facts.get("no_headers")):
            lack = f"knows no package of headers for its kernel, {kernel}, to build a driver with"
            cure = "Update its package lists. If this stays, boot a kernel that they still have."
            yield Finding(self.host, "headers", lack, cure, warning=True)
        if "room" in self.facts and not verdicts["disk"]:
            problem, remedy = self._room() or (None, None)
            yield Finding(self.host, "room", problem, remedy, warning=bool(problem))
        if isinstance(event.second_copy, DefaultBackup) and self.host in event.backup_hosts:
            problem, remedy = self._default_copy() or (None, None)
            yield Finding(self.host, "copy", problem, remedy, warning=bool(problem))

    def _os(self) -> Verdict:
        name, version = self.facts["os"], self.facts["os_version"]
        family = "rhel" if "rhel" in self.facts["os_like"].split() else name
        major = version.partition(".")[0]
        supported = major.isdigit() and int(major) >= _OLDEST.get(family, 1000)
        if supported and self.facts["machine"] == "x86_64" and self.facts["systemd"]:
            return None
        return (
            f"{name} {version} on {self.facts['machine']} is not supported",
            "Install Ubuntu 22.04, Debian 12, RHEL 8 or a later one, for x86-64 with systemd.",
        )

    def _cgroup(self) -> Verdict:
        if self.facts["cgroup"] == "cgroup2fs":
            return None
        return "runs cgroup v1", "Boot it with systemd.unified_cgroup_hierarchy=1."

    def _clock(self) -> Verdict:
        if abs(self.skew) <= MOST_SKEW_SECONDS:
            return None
        return (
            f"is {abs(self.skew):.0f} s {'ahead of' if self.skew > 0 else 'behind'} this machine",
            "Give both a time server that the venue can reach; see `timedatectl`.",
        )

    def _cpu(self, name: str, pool: Pool) -> Verdict:
        if (cores := int(self.facts["cores"])) * 1000 >= pool.cpu:
            return None
        problem = f"has {counted(cores, 'core')}, not {format_cpu(pool.cpu)}"
        return problem, f"Lower pools.{name}.cpu, or give this host a pool of its own."

    def _memory(self, name: str, pool: Pool) -> Verdict:
        # The kernel keeps a few percent of what is fitted, so ask only whether the seats fit.
        rooms = [each.room for each in self.plan.pools if each.room.name == name]
        seats = sum(room.per_worker for room in rooms)
        needed = sum(room.per_worker * room.size.memory for room in rooms) + pool.reserve.memory
        memory, who = int(self.facts["memory"]), counted(seats, "seat")
        if memory >= needed and (extra := self.plan.extra.get(name)):
            needed += extra.per_worker * extra.memory
            who += f", {counted(extra.per_worker, 'extra slice')}"
        if memory >= needed:
            return None
        problem = f"has {_size(memory)}; {who} and the reserve need {_size(needed)}"
        return problem, f"Set pools.{name}.memory to {memory // GIB}Gi, or lower seats.memory."

    def _gpu(self, name: str, gpu: Gpu) -> Verdict:
        found = self.facts["gpus"].split()
        if len(found) != gpu.count or not set(found) <= PCI_IDS.get(gpu.model, set(found)):
            models = {card: model for model, cards in PCI_IDS.items() for card in cards}
            names = listed(models.get(card, f"10de:{card}") for card in found) or "no NVIDIA card"
            return (
                f"has {names}, not {gpu.count} x {gpu.model}",
                f"Correct pools.{name}, or the host.",
            )
        if too_old := self._too_old(name, gpu, found):
            return too_old
        own_driver = f"Install NVIDIA's driver on it, and set pools.{name}.gpu.driver to host."
        if gpu.driver == "host":
            return None if self.facts["driver"] else ("has no NVIDIA driver loaded", own_driver)
        if self.system not in _DRIVER_IMAGES:
            return f"runs {self.system}, for which the operator has no driver", own_driver
        if self.facts["secure_boot"] == "1":
            return "has Secure Boot, which would refuse the operator's driver", own_driver
        return None

    def _too_old(self, name: str, gpu: Gpu, found: list[str]) -> Verdict:
        event, lacks, cures = self.plan.event, [], []
        if not (old := sorted({f"10de:{card}" for card in found if int(card, 16) < FIRST_TURING})):
            return None
        branch = int(event.versions.nvidia_driver.removeprefix("v").partition(".")[0])
        if gpu.driver == "operator" and branch > LAST_DRIVER_BEFORE_TURING:
            lacks.append(f"driver {branch}")
            cures.append(
                f"install NVIDIA's driver {LAST_DRIVER_BEFORE_TURING} on it and set "
                f"pools.{name}.gpu.driver to host"
            )
        if event.seats.image == SEAT_IMAGE:
            lacks.append("the stock image's PyTorch")
            cures.append("set seats.image to one whose PyTorch is built for CUDA 12.6")
        if not lacks:
            return None
        problem = f"has {listed(old)}, a card from before Turing, too old for {' and '.join(lacks)}"
        return problem, f"Use a newer card, or {', and '.join(cures)}."

    def _disk(self, is_node: bool) -> Verdict:
        free, homes = int(self.facts["free"]), self.plan.disk
        if (room := int(self.facts.get("room", homes))) < homes:
            problem = f"has {_size(room)} for homes that may fill {_size(homes)}"
            return problem, "Lower seats.disk, or name a larger blank disk in storage.nfs.format."
        needed = (10 if self.facts["joined"] else 60) * GIB
        if is_node and free < needed:
            problem = f"has {_size(free)} free in /var/lib, and needs {_size(needed)}"
            return problem, "Free some space, or mount a larger disk at /var/lib/rancher."
        return None

    def _room(self) -> Verdict:
        """Check the share's size. This only warns, since the whole size is needed only if every
        home is full in every round.
        """
        if (room := int(self.facts["room"])) >= (size := ShareSize.of(self.plan)).total:
            return None
        return (
            f"has {_size(room)} for a share that may fill {size}",
            "Lower seats.disk or history.size, or name a larger blank disk in storage.nfs.format.",
        )

    def _default_copy(self) -> Verdict:
        """The check of the default second copy. It only warns: the hall can run without one."""
        event, nfs = self.plan.event, self.plan.event.storage.nfs
        needed = {"rsync", "mount.nfs"} if nfs and nfs.existing else {"rsync"}
        if event.sources.bundle and (missing := needed - set(self.facts["programs"].split())):
            problem = f"lacks {listed(sorted(missing))}, so there will be no second copy"
            return problem, "Install that now: a bundle holds no OS packages."
        size, free = int(self.facts["copy_disk"]), int(self.facts["copy_free"])
        room = max(0, min(size // DISK_PARTS, free - size // FREE_PARTS))
        if self.host == event.backup_hosts[0] and room < _COPY_A_SEAT * len(self.plan.seats):
            problem = f"can spare only {rounded_size(room)} in /var/lib for the second copy"
            return problem, "Free some space there, or name another machine in olympiad:backup."
        return None

    def _routes(self) -> Verdict:
        """Check that the other nodes will reach this one and its pods."""
        facts, named = self.facts, interface_of(self.plan.event)
        default, to_peers = facts["default_interface"], facts["peer_interface"]
        if not default:
            way = to_peers or "the interface that reaches the other nodes"
            remedy = f"Add one through {way} that lasts a reboot. It need not reach the internet."
            return "has no default route", remedy
        if named and not facts["interface_addresses"]:
            return f"has no interface {named} with an address", "Correct cluster.rke2.interface."
        if not facts["own_address"] and to_peers not in ("", "lo", default):
            return (
                f"would be a node on {default}, but reaches the other nodes through {to_peers}",
                f"List it by its address on {to_peers}, or have it resolve its own name to that.",
            )
        return None

    def _ports(self) -> Verdict:
        servers = self.plan.event.cluster.servers
        needed = _NODE_PORTS | (_SERVER_PORTS if self.host in servers else set())
        needed |= {_NODE_EXPORTER_PORT} if self.plan.event.monitored else set()
        taken, filtered = sorted(needed & self.listening), self.facts["filtered"].split()
        # The server's firewall shuts out a new host until `up` admits it, so that is no fault.
        if self.server_is_closed and not self.facts["joined"]:
            filtered = [port for port in filtered if port != "9345"]
        if filtered:
            problem = f"gets no answer from {servers[0]} on TCP {listed(filtered)}"
            return problem, "Let the nodes reach each other on all ports."
        if self.facts["joined"]:
            return None
        if self.facts["rke2"]:
            return "is in a cluster that this stack did not make", "Run rke2-uninstall.sh on it."
        if taken:
            return f"has TCP {listed(taken)} in use", "Stop what `ss -ltnp` shows there."
        return None

    def _packages(self, is_node: bool) -> Verdict:
        needed = {"curl", "iptables", "tar"} if is_node else set()
        if is_node and self.plan.event.storage.mounter == "kubelet":
            needed.add("mount.nfs")
        needed |= {"exportfs", "mkfs.xfs"} if "room" in self.facts else set()
        if self.plan.event.backup and self.host in self.plan.event.backup_hosts:
            needed.add("rsync")
        missing = sorted(needed - set(self.facts["programs"].split()))
        missing += ["rke2-selinux"] if is_node and self.facts["selinux_unready"] else []
        missing += self.facts["missing_modules"].split() if is_node else []
        if not missing:
            return None
        return f"lacks {listed(missing)}", "Install that now: a bundle holds no OS packages."


def mixed_systems(hosts: Iterable[HostFacts]) -> Iterator[Finding]:
    """Report GPU workers whose system differs from the others'. The GPU Operator uses one driver
    image for all of them.
    """
    workers = [each for each in hosts if each.gpu]
    if any(each.gpu and each.gpu.driver == "operator" for each in workers):
        usual = Counter(each.system for each in workers).most_common(1)[0][0]
        for odd in (each for each in workers if each.system != usual):
            problem = f"runs {odd.system}, and other GPU workers run {usual}"
            remedy = "Give them all one system, or set gpu.driver to host in every pool."
            yield Finding(odd.host, "same os", problem, remedy)


def _size(size: int) -> str:
    return f"{size / GIB:.0f}Gi"
