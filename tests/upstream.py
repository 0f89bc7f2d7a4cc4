"""Files published by the makers of what cannot run in the lab, such as the charts' schemas.

They are others' work, so they lie outside the checkout. To download them: python -m tests.upstream
"""

import os
import urllib.request

import pytest
import yaml

from tests.events import CHECKOUT

FOLDER = CHECKOUT.parent / "shared/upstream"
REQUIRED = "OLYMPIAD_NEEDS_UPSTREAM"
"""CI sets this variable, so that a missing file fails its tests rather than skipping them."""

_GITHUB = "https://raw.githubusercontent.com"
_CERT_MANAGER = "cert-manager/cert-manager/v1.21.1/deploy"
_GPU = "NVIDIA/gpu-operator/v26.7.0"
_MONITORING = (
    "prometheus-community/helm-charts/kube-prometheus-stack-88.5.3/charts/kube-prometheus-stack"
)
_RKE2 = "rancher/rke2-charts/d83185c93194808b7a4632ebda038100afe11f24/charts/rke2-traefik"
_MIG_LAYOUTS = "gpu-operator-v26.7.0/default-mig-parted-config.yaml"
SOURCES = {
    **{
        f"cert-manager-v1.21.1/{name}": f"{_CERT_MANAGER}/charts/cert-manager/{name}"
        for name in ("values.yaml", "values.schema.json")
    },
    **{
        f"cert-manager-v1.21.1/{name}": f"{_CERT_MANAGER}/{name}"
        for name in ("crds/cert-manager.io_certificates.yaml", "crds/cert-manager.io_issuers.yaml")
    },
    "csi-driver-nfs-4.13.4/values.yaml": (
        "kubernetes-csi/csi-driver-nfs/v4.13.4/charts/v4.13.4/csi-driver-nfs/values.yaml"
    ),
    "dcgm-exporter-4.5.3-4.8.2/dcp-metrics-included.csv": (
        "NVIDIA/dcgm-exporter/4.5.3-4.8.2/etc/dcp-metrics-included.csv"
    ),
    **{
        f"gpu-operator-v26.7.0/{name}": f"{_GPU}/deployments/gpu-operator/{name}"
        for name in ("values.yaml", "crds/nvidia.com_clusterpolicies.yaml")
    },
    _MIG_LAYOUTS: f"{_GPU}/assets/state-mig-manager/0400_configmap.yaml",
    "helm-controller-v0.17.7/crds/helm.cattle.io_helmchartconfigs.yaml": (
        "k3s-io/helm-controller/v0.17.7/pkg/crds/yaml/generated/helm.cattle.io_helmchartconfigs.yaml"
    ),
    "kube-prometheus-stack-88.5.3/values.yaml": f"{_MONITORING}/values.yaml",
    **{
        f"kube-prometheus-stack-88.5.3/crds/crd-{kind}.yaml": (
            f"{_MONITORING}/charts/crds/crds/crd-{kind}.yaml"
        )
        for kind in ("podmonitors", "prometheusrules", "servicemonitors")
    },
    "rke2-traefik-40.1.009/values.yaml": f"{_RKE2}/rke2-traefik/40.1.009/values.yaml",
    "rke2-traefik-40.1.009/crds/traefik.io_middlewares.yaml": (
        f"{_RKE2}/rke2-traefik-crd/40.1.009/templates/traefik.io_middlewares.yaml"
    ),
    "traefik-40.1.0/values.schema.json": (
        "traefik/traefik-helm-chart/v40.1.0/traefik/values.schema.json"
    ),
}
"""By its name in FOLDER, each file's repository, version and path on GitHub."""


def upstream(name):
    assert name in SOURCES, f"say in tests/upstream.py where {name} comes from"
    if not (path := FOLDER / name).exists():
        give_up = pytest.fail if os.environ.get(REQUIRED) else pytest.skip
        give_up(f"needs its maker's {name}; get it with `.venv/bin/python -m tests.upstream`")
    return path


def download(site=_GITHUB):
    """Get the files that are missing."""
    for name, source in SOURCES.items():
        if not (path := FOLDER / name).exists():
            with urllib.request.urlopen(f"{site}/{source}", timeout=60) as answer:
                content = answer.read()
            if name == _MIG_LAYOUTS:  # It is published inside a ConfigMap.
                content = yaml.safe_load(content)["data"]["config.yaml"].encode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            print(path)


if __name__ == "__main__":
    download()
