"""`olympiad:versions`: the exact version of everything that is deployed."""

import re
from typing import Annotated

from pydantic import AfterValidator

from olympiad.config.stack.values.fields import Image, Section

SEAT_IMAGE = "quay.io/jupyter/pytorch-notebook:cuda12-2026-07-28"
"""The default of `seats.image`."""
MARSHAL_IMAGE = (
    "docker.io/library/python:3.13.16-slim-trixie"
    "@sha256:70729b46c69b4f1e97c4822c1af3df53a1476cf5ddc6c087c0c10bc3a5678c2f"
)
PULUMI = "3.125.0"
"""The version of Pulumi that is downloaded if there is no `pulumi` on PATH."""


def _rke2(text: str) -> str:
    if not (match := re.fullmatch(r"v1\.(\d+)\.\d+(-rc\d+)?\+rke2r\d+", text)):
        raise ValueError(f"'{text}' is not a release of RKE2; write it like v1.36.3+rke2r1")
    if int(match[1]) < 36:
        raise ValueError("must be v1.36 or later, where Traefik is among RKE2's own images")
    return text


def _exact(text: str) -> str:
    if not re.fullmatch(r"v?\d+\.\d+\.\d+(-[\w.]+)?", text):
        raise ValueError(f"'{text}' must be one exact version, like 1.2.3")
    return text


Exact = Annotated[str, AfterValidator(_exact)]


class Versions(Section):
    rke2: Annotated[str, AfterValidator(_rke2)] = "v1.36.3+rke2r1"
    """The release of RKE2. It must be v1.36 or later."""
    gpu_operator: Exact = "v26.7.0"
    """The version of the chart gpu-operator."""
    nvidia_driver: Exact = "595.91.07"
    """The version of NVIDIA's driver that the GPU Operator installs."""
    csi_driver_nfs: Exact = "4.13.4"
    """The version of the chart csi-driver-nfs."""
    cert_manager: Exact = "v1.21.1"
    """The version of the chart cert-manager."""
    kube_prometheus_stack: Exact = "88.5.3"
    """The version of the chart kube-prometheus-stack."""
    marshal_image: Image = MARSHAL_IMAGE
    """The container image in which the hall's own services run.

    It needs only a shell, and Python 3.11 or later with its module `bz2`.
    """
