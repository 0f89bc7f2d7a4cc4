"""The catalogue, against the configuration that NVIDIA's GPU Operator cuts cards with."""

import pytest
import yaml

from olympiad.config.gpus import CATALOGUE
from tests.upstream import upstream

PCI_IDS = {
    "A30": "0x20B710DE",
    "A100-40GB": "0x20B010DE",
    "A100-80GB": "0x20B210DE",
    "H100-80GB": "0x233010DE",
    "H100-NVL": "0x232110DE",
    "H200": "0x233510DE",
    "B200": "0x290110DE",
    "RTX-PRO-6000": "0x2BB510DE",
}


@pytest.fixture(scope="module")
def layouts():
    path = upstream("gpu-operator-v26.7.0/default-mig-parted-config.yaml")
    return yaml.safe_load(path.read_text())["mig-configs"]


def slices(layout, model):
    card = PCI_IDS[model]
    return next(each["mig-devices"] for each in layout if card in each.get("device-filter", card))


@pytest.mark.parametrize("model", CATALOGUE)
def test_a_card_yields_what_nvidia_says(layouts, model):
    for profile, count in CATALOGUE[model].items():
        assert slices(layouts[f"all-{profile}"], model) == {profile: count}
    assert slices(layouts["all-balanced"], model).keys() <= CATALOGUE[model].keys()
