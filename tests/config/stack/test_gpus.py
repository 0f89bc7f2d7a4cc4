"""The catalogue, against the configuration that NVIDIA's GPU Operator cuts cards with."""

import pytest
import yaml

from olympiad.config.stack.values.gpus import CATALOGUE, PCI_IDS, catalogue_spelling
from tests.upstream import upstream


@pytest.fixture(scope="module")
def layouts():
    path = upstream("gpu-operator-v26.7.0/default-mig-parted-config.yaml")
    return yaml.safe_load(path.read_text())["mig-configs"]


def slices(layout, device):
    card = f"0x{device.upper()}10DE"
    return next(each["mig-devices"] for each in layout if card in each.get("device-filter", card))


@pytest.mark.parametrize("model", CATALOGUE)
def test_a_card_yields_what_nvidia_says(layouts, model):
    for profile, count in CATALOGUE[model].items():
        assert slices(layouts[f"all-{profile}"], min(PCI_IDS[model])) == {profile: count}
    # The A800-SXM4-40GB is in the driver's list of cards, but not in these layouts. Ours name none.
    for device in PCI_IDS[model] - {"20bd"}:
        assert slices(layouts["all-balanced"], device).keys() <= CATALOGUE[model].keys()


@pytest.mark.parametrize(
    ("printed", "card"),
    [
        ("NVIDIA A100-SXM4-80GB", "A100-80GB"),
        ("NVIDIA A100 80GB PCIe", "A100-80GB"),
        ("NVIDIA A100-PCIE-40GB", "A100-40GB"),
        ("NVIDIA A800 40GB Active", "A100-40GB"),
        ("NVIDIA H100 80GB HBM3", "H100-80GB"),
        ("NVIDIA H100 PCIe", "H100-80GB"),
        ("NVIDIA H100 NVL", "H100-NVL"),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", "RTX-PRO-6000"),
        ("Tesla V100-SXM2-32GB", "TESLA-V100-SXM2-32GB"),
    ],
)
def test_a_card_as_nvidia_smi_prints_it(printed, card):
    assert catalogue_spelling(printed) == card
