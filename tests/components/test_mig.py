import pytest
import yaml

from olympiad.components.charts import gpu_operator
from olympiad.config.stack.sections.pools import Gpu
from olympiad.config.stack.values.gpus import CATALOGUE
from tests.events import event


@pytest.mark.parametrize("profile", [None, *CATALOGUE["A100-80GB"]])
def test_a_deployed_manager_already_knows_the_layout_of_any_other_profile(profile):
    deployed = gpu_operator.values(event())["migManager"]["config"]["data"]["config.yaml"]
    label = gpu_operator.node_labels(Gpu(model="A100-80GB", mig=profile))["nvidia.com/mig.config"]
    (layout,) = yaml.safe_load(deployed)["mig-configs"][label]
    assert [*layout.get("mig-devices", [None])] == [profile]


def test_a_pool_without_extra_keeps_its_layout_and_the_manager_knows_the_one_with_it():
    plain = event({"pools.a100.gpu.extra": None})
    deployed = gpu_operator.values(plain)["migManager"]["config"]["data"]["config.yaml"]
    before, after = (
        gpu_operator.node_labels(each.pools["a100"].gpu)["nvidia.com/mig.config"]
        for each in (plain, event())
    )
    assert (before, after) == ("3x2g.20gb", "3x2g.20gb-1x1g.20gb")
    (layout,) = yaml.safe_load(deployed)["mig-configs"][after]
    assert layout["mig-devices"] == {"2g.20gb": 3, "1g.20gb": 1}
