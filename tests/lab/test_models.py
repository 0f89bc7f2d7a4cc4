"""Real models in a closed seat, on an image with CPU torch. It downloads about 1 GB."""

import pytest
from rich.console import Console

from olympiad.lab.supplies import gather, pins
from tests.lab.contest.contest import Contest
from tests.lab.hall.hall import new_cluster

pytestmark = [pytest.mark.lab, pytest.mark.release, pytest.mark.slow("builds an image with torch")]

TEXT, PICTURES = "sentence-transformers/all-MiniLM-L6-v2", "timm/resnet18.a1_in1k"
REFUSED = """
import time
began = time.time()
try:
    %s
except OSError:
    print("refused at once" if time.time() - began < 5 else "refused, but slowly")
"""
SIMILAR = """
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("all-MiniLM-L6-v2")
cat, kitten, tax = model.encode(["a cat", "a kitten", "income tax"])
print(cat @ kitten > cat @ tax + 0.3)
"""
RESNET = 'timm.create_model("resnet18", pretrained=True)'


def test_from_pretrained_works_unchanged_and_only_for_what_is_allowed(
    beside_the_cache, aloud, monkeypatch
):
    monkeypatch.setattr(pins, "SEAT", (*pins.SEAT, "pytorch-cpu", "torchvision"))
    with aloud():
        supplies = gather(Console(soft_wrap=True))
    with new_cluster(beside_the_cache / "models", supplies, 1) as event:
        packages = ["transformers", "sentence-transformers", "timm"]
        event.set(
            seats={"packages": packages, "models": [TEXT]},
            rounds=[{"name": "vision", "duration": "1h", "models": [PICTURES]}],
        )
        (contest := Contest(event)).deploy()
        added = (event.lab.share / "marshal/software/python/requirements.txt").read_text()
        assert not [name for name in ("torch==", "numpy==", "nvidia") if f"\n{name}" in added]

        contest.give("start", round="vision")
        rows = contest.running().json("check", "--skip", "gpu,quota")["checks"]
        assert {"packages", "models"} <= {each["check"] for each in rows}
        with contest.kernel("seat-01") as kernel:
            kernel.run("import timm; from transformers import AutoModel, AutoTokenizer")
            kernel.run(f"AutoTokenizer.from_pretrained({TEXT!r})")
            hidden = f"print(AutoModel.from_pretrained({TEXT!r}).config.hidden_size)"
            assert kernel.run(hidden).endswith("384")
            assert kernel.run(SIMILAR).endswith("True")
            assert kernel.run(f"print({RESNET}.num_classes)").endswith("1000")
            other = "AutoModel.from_pretrained('google-bert/bert-base-uncased')"
            assert kernel.run(REFUSED % other).endswith("refused at once")
        files = (each for each in contest.home("seat-01").rglob("*") if each.is_file())
        assert sum(each.stat().st_size for each in files) < 2**20

        with contest.running(600).kernel("seat-01") as kernel:
            kernel.run("import timm")
            assert kernel.run(REFUSED % RESNET).endswith("refused at once")
