"""Trying the places that a deployment downloads from, and counting Docker Hub's pulls."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import quote, urlsplit

import httpx2

from olympiad.components.rke2.scripts import proxy_values
from olympiad.config.plan.charts import Chart, charts_of
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.images import Reference
from olympiad.deploy.doctor.finding import Finding
from olympiad.deploy.downloads.bundle import RKE2_PROGRAM
from olympiad.deploy.hosts.script import Script
from olympiad.errors import first_line
from olympiad.prose import counted, listed, printable

HUB_PULLS_A_NODE = 7
"""The images from Docker Hub that every node runs: RKE2's runtime, Kubernetes, pause, Calico,
Flannel, Traefik and the marshal's. A node pulls those that no other node can give it yet.
"""
HUB_PULLS_ONCE = 10
"""About how many more run on only one node or a few, such as etcd, CoreDNS and Grafana."""
_REGISTRIES_OF_CHARTS = {
    "cert-manager": ["quay.io"],
    "csi-driver-nfs": ["registry.k8s.io"],
    "gpu-operator": ["nvcr.io", "registry.k8s.io"],
    "kube-prometheus-stack": ["ghcr.io", "quay.io", "registry.k8s.io"],
}
_OFFLINE = "set sources.proxy or sources.mirrors, or use `olympiad bundle`"


@dataclass(frozen=True)
class Source:
    name: str
    urls: tuple[str, ...]
    """Its addresses, in the order in which a host tries them."""


@dataclass(frozen=True)
class Answer:
    source: Source
    status: int | None
    pulls_left: int | None
    counted_as: str
    """The address against which the registry counts this host's pulls."""


def sources_of(event: Event, host: str) -> list[Source]:
    """What that host downloads from."""
    if event.sources.bundle or not event.cluster.rke2 or host not in event.nodes:
        return []
    version = event.versions.rke2
    release = f"{event.sources.rke2}/{quote(version)}/{RKE2_PROGRAM}"
    images = [f"rancher/rke2-runtime:{version.replace('+', '-')}", event.versions.marshal_image]
    registries = {each for chart in charts_of(event) for each in _REGISTRIES_OF_CHARTS[chart]}
    # The registry's password is not sent for this test, so only the registry itself is tried.
    if event.pool_of(host) and event.sources.registry_user:
        registries.add(Reference.parse(event.seats.image).registry)
    elif event.pool_of(host):
        images.append(event.seats.image)
    images += event.servers_images if event.pool_of(host) else ()
    return [
        Source(f"RKE2 {version} from {urlsplit(release).hostname}", (release,)),
        *(_image(event, image) for image in images),
        *(Source(each, _urls(event, each, "")) for each in sorted(registries)),
    ]


def _image(event: Event, name: str) -> Source:
    image = Reference.parse(name)
    path = f"{image.repository}/manifests/{image.version}?ns={image.registry}"
    return Source(name.partition("@")[0], _urls(event, image.registry, path))


def _urls(event: Event, registry: str, path: str) -> tuple[str, ...]:
    """The URLs at which containerd would look for that path: the mirrors, then the registry.

    As in containerd, /v2 is added to an address that has no path.
    """
    mirrors = event.sources.mirrors
    own = f"https://{'registry-1.docker.io' if registry == 'docker.io' else registry}"
    roots = (each.rstrip("/") for each in (*mirrors.get(registry, mirrors.get("*", ())), own))
    return tuple(f"{root}{'' if urlsplit(root).path else '/v2'}/{path}" for root in roots)


def script_for(event: Event, host: str, sources: Sequence[Source]) -> Script:
    values = proxy_values(event) | {"sources": [" ".join(each.urls) for each in sources]}
    return Script(files(__package__) / "sources.sh", host, values)


def answers_in(printed: str, sources: Sequence[Source]) -> list[Answer]:
    def number(word: str) -> int | None:
        return int(word) if word.isdecimal() else None

    lines = sorted(re.findall(r"^source (\d+) (\S+) (\S+) (\S+)", printed, re.M))
    return [
        Answer(sources[int(index)], number(status), number(left), printable(address))
        for index, status, left, address in lines
    ]


def judge_sources(host: str, answers: Sequence[Answer], *, joined: bool) -> Iterator[Finding]:
    """Yield a finding on whether a host can download from its sources.

    For a host that has `joined`, a failure is only a warning, since it may already have all that it
    needs.
    """
    reasons = {None: "no answer", 401: "refused", 404: "not found", 429: "too many pulls"}
    lacks = [
        f"{each.source.name} ({reasons.get(each.status, f'HTTP {each.status}')})"
        for each in answers
        if each.status != 200
    ]
    if lacks:
        remedy = f"Correct what is not found or refused. For the rest, {_OFFLINE}."
        problem = f"cannot download {listed(lacks, most=len(lacks))}"
        yield Finding(host, "sources", problem, remedy, warning=joined)
    elif answers:
        yield Finding(host, "sources")


def untried(event: Event, host: str, programs: Sequence[str]) -> Iterator[Finding]:
    """Warn if a host that has only those programs could not try its sources."""
    if "curl" not in programs and sources_of(event, host):
        problem = "has no curl, so its download sources were not tried"
        remedy = "Install curl there, as `up` would, and run this again."
        yield Finding(host, "sources", problem, remedy, warning=True)


def judge_pulls(new_hosts: Mapping[str, Sequence[Answer]]) -> Iterator[Finding]:
    """Compare the pulls that Docker Hub has left for each address with what the hosts behind that
    address may need.
    """
    left: dict[str, dict[str, int]] = defaultdict(dict)
    for host, answers in new_hosts.items():
        for each in answers:
            if each.pulls_left is not None:
                left[each.counted_as][host] = each.pulls_left
    for address, hosts in left.items():
        pulls, most = min(hosts.values()), HUB_PULLS_A_NODE * len(hosts) + HUB_PULLS_ONCE
        problem = (
            f"Docker Hub has {counted(pulls, 'pull')} left for {address}, and "
            f"{counted(len(hosts), 'host')} behind it may need {most}"
        )
        remedy = (
            "Set sources.mirrors for docker.io, use `olympiad bundle`, or add workers in turns."
        )
        # Every image is pulled at least once, and RKE2's runtime before a node can ask its peers.
        may_do = pulls >= len(hosts) + HUB_PULLS_A_NODE - 1
        for host in hosts:
            short = Finding(host, "pulls", problem, remedy, warning=may_do)
            yield short if pulls < most else Finding(host, "pulls")


def chart_repository(chart: Chart) -> list[Finding]:
    """Try a chart's repository from this machine, which is where Helm runs."""
    try:
        index = f"{chart.repository}/index.yaml"
        with httpx2.stream("GET", index, follow_redirects=True, timeout=15) as answer:
            why = None if answer.is_success else f"HTTP {answer.status_code}"
    except httpx2.HTTPError as error:
        why = first_line(error) or "no answer"
    if why is None:
        return [Finding(chart.name, "sources")]
    problem = f"this machine cannot read {chart.repository} ({why})"
    remedy = "Correct olympiad:sources, set HTTPS_PROXY on this machine, or use `olympiad bundle`."
    return [Finding(chart.name, "sources", problem, remedy)]
