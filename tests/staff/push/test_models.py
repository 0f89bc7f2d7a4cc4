"""Which of a model's files are taken, and where they go. The lab loads real ones."""

from types import SimpleNamespace

import huggingface_hub
import pytest

from olympiad.staff.push.software.lock import LockedModel
from olympiad.staff.push.software.models import needed, weights_of
from tests.events import problems
from tests.staff.push.conftest import read, write
from tests.staff.rounds.conftest import DAY, PRACTICE


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [
        (
            "config.json model.safetensors vocab.txt",
            ".gitattributes pytorch_model.bin tf_model.h5 flax_model.msgpack rust_model.ot "
            "model.onnx onnx/model.onnx onnx/config.json coreml/a/weight.bin 64.tflite",
        ),
        ("pytorch_model.bin spiece.model voices.bin", "tf_model.h5"),
        (
            "model-1-of-2.safetensors model-2-of-2.safetensors model.safetensors.index.json",
            "pytorch_model-1-of-2.bin pytorch_model.bin.index.json",
        ),
        ("2_Dense/pytorch_model.bin model.safetensors", "pytorch_model.bin"),
        ("unet/model.safetensors", "unet/model.fp16.safetensors unet/model.bin"),
        ("config.json onnx/model.onnx", ""),
    ],
)
def test_weights_come_in_one_format(kept, dropped):
    assert needed(f"{kept} {dropped}".split()) == sorted(kept.split())


@pytest.fixture
def hub(monkeypatch):
    hub = SimpleNamespace(head="1" * 40, downloads=[])

    def model_info(_, name, revision, timeout):
        files = [SimpleNamespace(rfilename=name) for name in ("model.safetensors", "tf_model.h5")]
        return SimpleNamespace(id=name, sha="7" * 40 if revision else hub.head, siblings=files)

    def download(name, file, revision, local_dir):
        hub.downloads.append(name)
        write(local_dir, {file: revision})

    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return hub


def test_a_model_stays_at_its_commit_and_a_rounds_own_waits_for_the_round(hall, hub):
    rounds = [PRACTICE, DAY | {"models": ["c/d@v2"]}]
    hall.contest.deploy(rounds=rounds, **{"seats.models": ["a/b"]})
    assert "+ a/b" in hall("push", "--dry-run").out
    assert not hub.downloads
    hall.push()
    hub.head, one, seven = "2" * 40, "1" * 40, "7" * 40
    assert "matches" in hall.push()
    assert hub.downloads == ["a/b", "c/d"]
    assert read(hall.share / "marshal/software/hub") == {
        "models--a--b/refs/main": one,
        f"models--a--b/snapshots/{one}/model.safetensors": one,
    }
    assert not read(hall.released)
    hall.start("day")
    assert read(hall.released / "day/.models/models--c--d/refs") == {"main": seven, "v2": seven}

    hall.contest.edit(**{"seats.models": None})
    hall.push()
    assert not read(hall.share / "marshal/software")
    assert read(hall.released / "day/.models")


@pytest.mark.parametrize(
    ("models", "words"),
    [(["../../etc"], "not a model's name"), (["a/b", "a/b@v2"], "only one revision of a/b")],
)
def test_names_that_cannot_work_are_refused(models, words):
    assert words in problems({"seats.models": models})[0]


def test_the_assistants_model_goes_where_no_seat_can_read_it(hall, hub, monkeypatch):
    weights = SimpleNamespace(size=19 * 2**30)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda *_, **__: weights)
    served = {"assistant": {"model": "a/b"}, "pools.a100.gpu.extra": "1g.20gb"}
    hall.contest.deploy(**served)
    refusal = hall("up", "--yes")
    assert (refusal.status, hub.downloads) == (2, [])
    assert "the weights of a/b take 19Gi" in refusal.err
    assert "the weights of a/b take 19Gi" in hall("plan").err

    weights.size = 2**30
    hall.contest.edit(assistant={"model": "c/d"})
    hall.push()
    assert read(hall.share / "marshal/assistant")["models--c--d/refs/main"] == hub.head
    assert not read(hall.share / "marshal/software")
    hall.contest.edit(assistant=None)
    hall.push()
    assert not read(hall.share / "marshal/assistant")


def test_weights_count_as_a_server_loads_them(tmp_path):
    files = {"model-1.safetensors": "x" * 60, "model-2.safetensors": "x" * 40, "vocab.txt": "x" * 9}
    files |= {"consolidated.safetensors": "x" * 100, "original/consolidated.00.pth": "x" * 100}
    for dtype, size in {"bfloat16": 100, "float32": 50}.items():
        files["config.json"] = f'{{"torch_dtype": "{dtype}"}}'
        write(tmp_path / "models/models--a--b" / dtype, files)
        assert weights_of("a/b", LockedModel(commit=dtype, files=[*files]), tmp_path) == size
