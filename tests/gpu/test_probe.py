"""The probe behind the `gpu` row of `olympiad check`."""

import json

import pytest

pytestmark = pytest.mark.gpu

PROBE = """
import json
from olympiad.staff.check.inside import cuda
{change}
try:
    print(json.dumps(cuda.gpu()))
except OSError as error:
    print(json.dumps(str(error)))
"""


def probe(card, change="", **variables):
    return json.loads(card.run(PROBE.format(change=change), **variables))


def test_it_computes_on_the_card_and_describes_it_as_nvidia_smi_does(card):
    found = probe(card)
    assert isinstance(found, dict), found
    listing = card.run("import subprocess; subprocess.run(['nvidia-smi', '-L'], check=True)")
    assert found["count"] == max(1, listing.count(" MIG "))
    assert found["uuid"] in listing.replace("-", "")
    assert found["name"].partition(" MIG ")[0] in listing
    assert found["memory"] == pytest.approx(card.memory()[1], rel=0.1)


def test_a_kernel_that_computes_something_else_is_caught(card):
    another = "cuda.PTX = cuda.PTX.replace(str(cuda.PLUS), str(cuda.PLUS + 2))"
    assert probe(card, another) == "it computes wrong results"


def test_a_hidden_card_counts_as_none(card):
    assert probe(card, CUDA_VISIBLE_DEVICES="") == {"count": 0}
