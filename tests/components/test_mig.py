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
