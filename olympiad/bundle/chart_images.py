"""The images that each chart runs with our values. Read from the chart, they follow its version."""

import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from olympiad.config.cluster import ChartName
from olympiad.errors import OlympiadError

Read = Callable[[str], Any]


def images_in(name: ChartName, archive: Path) -> set[str]:
    readers = {
        "cert-manager": _cert_manager,
        "csi-driver-nfs": _nfs,
        "gpu-operator": _gpu_operator,
        "kube-prometheus-stack": _monitoring,
    }
    try:
        with tarfile.open(archive) as chart:
            return set(
                readers[name](
                    lambda path: yaml.safe_load(chart.extractfile(f"{name}/{path}") or "")
                )
            )
    except (KeyError, TypeError, tarfile.TarError, yaml.YAMLError) as error:
        raise OlympiadError(f"cannot tell which images {archive} needs: {error!r}") from None


def _cert_manager(read: Read) -> Iterator[str]:
    values, release = read("values.yaml"), read("Chart.yaml")["appVersion"]
    home = f"{values['imageRegistry']}/{values['imageNamespace']}"
    for part in (values, values["cainjector"], values["startupapicheck"], values["webhook"]):
        yield f"{home}/{part['image']['name']}:{release}"


def _nfs(read: Read) -> Iterator[str]:
    images = read("values.yaml")["image"]
    for part in ("csiProvisioner", "csiResizer", "livenessProbe", "nfs", "nodeDriverRegistrar"):
        repository = images[part]["repository"]
        base = images["baseRepo"] if repository.startswith("/") else ""
        yield f"{base}{repository}:{images[part]['tag']}"


def _gpu_operator(read: Read) -> Iterator[str]:
    values, release = read("values.yaml"), read("Chart.yaml")["appVersion"]
    parts = (
        "dcgmExporter",
        "devicePlugin",
        "gfd",
        "migManager",
        "operator",
        "toolkit",
        "validator",
    )
    for part in map(values.__getitem__, parts):
        yield f"{part['repository']}/{part['image']}:{part.get('version') or release}"
    discovery = "charts/node-feature-discovery"
    image = read(f"{discovery}/values.yaml")["image"]
    tag = image.get("tag") or read(f"{discovery}/Chart.yaml")["appVersion"]
    yield f"{image['repository']}:{tag}"


def _monitoring(read: Read) -> Iterator[str]:
    def named(image: Any, chart: str = "", prefix: str = "") -> str:
        tag = image["tag"] or prefix + read(f"{chart}Chart.yaml")["appVersion"]
        return f"{image['registry']}/{image['repository']}:{tag}"

    values = read("values.yaml")
    operator = values["prometheusOperator"]
    for part in (
        values["alertmanager"]["alertmanagerSpec"],
        values["prometheus"]["prometheusSpec"],
        operator,
        operator["admissionWebhooks"]["patch"],
        operator["prometheusConfigReloader"],
    ):
        yield named(part["image"])
    grafana = read("charts/grafana/values.yaml")
    yield named(grafana["image"], "charts/grafana/")
    yield named(grafana["sidecar"]["image"])
    for exporter in ("kube-state-metrics", "prometheus-node-exporter"):
        image = read(f"charts/{exporter}/values.yaml")["image"] | values[exporter].get("image", {})
        yield named(image, f"charts/{exporter}/", "v") + "-distroless" * image.get("distroless", 0)
