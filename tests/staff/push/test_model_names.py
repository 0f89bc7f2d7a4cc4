"""A model loads under each of its names, with what it needs. The hub is a stand-in; the seat's
side is its own code, with the real huggingface_hub."""

import json
import subprocess
import sys
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import errors
from rich.console import Console

from olympiad.components.workstation.settings import FILES
from olympiad.config.stack.stackfile import read_event
from olympiad.deploy.downloads.bundle import Bundle
from olympiad.staff.push.send import Materials
from olympiad.staff.push.software import event_software
from olympiad.staff.push.software.bundling import gather_software, software_faults
from olympiad.staff.push.software.lock import lock_file
from tests.staff.push.conftest import write
from tests.staff.rounds.conftest import DAY, PRACTICE

COMMIT, WEIGHTS = "1" * 40, "model.safetensors"
REPOSITORIES = {
    "Owner/bert-NER": {"config.json": {}, WEIGHTS: "bert"},
    "other/bert-NER": {WEIGHTS: "other"},
    "we/lora": {"adapter_config.json": {"base_model_name_or_path": "old/name"}},
    "we/lora-of-custom": {"adapter_config.json": {"base_model_name_or_path": "we/custom"}},
    "we/lora-of-folder": {"adapter_config.json": {"base_model_name_or_path": "/content/base"}},
    "we/lora-of-private": {"adapter_config.json": {"base_model_name_or_path": "we/private"}},
    "we/lora-of-gated": {"adapter_config.json": {"base_model_name_or_path": "we/gated"}},
    "we/custom": {
        "config.json": {"auto_map": {"AutoModel": "we/code--net.Net", "A": "we/custom--own.A"}},
        "tokenizer_config.json": {"auto_map": {"AutoTokenizer": [None, "we/words--words.Fast"]}},
        WEIGHTS: "custom",
    },
    "we/code": {"net.py": "net", WEIGHTS: "code"},
    "we/words": {"words.py": "words"},
}
FORMER = {"bert-ner": "Owner/bert-NER", "old/name": "Owner/bert-NER"}
LOAD = """
import json, sys
from pathlib import Path
from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
def load(name, file):
    if not (cached := try_to_load_from_cache(name, file)):
        return None
    assert cached == hf_hub_download(name, file) == f"{snapshot_download(name)}/{file}"
    return json.loads(Path(cached).read_text())
print(json.dumps([load(*each) for each in json.loads(sys.argv[1])]))
"""


@pytest.fixture
def hub(monkeypatch):
    hub = SimpleNamespace(is_up=True, repositories=dict(REPOSITORIES))

    def find(name):
        if not hub.is_up:
            raise ConnectionError
        known = {each.lower(): each for each in hub.repositories} | FORMER
        if name.lower() not in known:
            kind = errors.GatedRepoError if name == "we/gated" else errors.RepositoryNotFoundError
            raise kind.__new__(kind)
        return known[name.lower()]

    def model_info(_, name, revision, timeout):
        files = [SimpleNamespace(rfilename=file) for file in hub.repositories[find(name)]]
        return SimpleNamespace(id=find(name), sha=revision or COMMIT, siblings=files)

    def download(name, file, revision, local_dir):
        write(local_dir, {file: json.dumps(hub.repositories[find(name)][file])})

    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return hub


@pytest.fixture
def load(hall, tmp_path_factory):
    """What each file of each model holds in a kernel of a seat with no internet, or None."""
    root = tmp_path_factory.mktemp("seat")
    etc = {
        "seat_environment.py": "seat_environment.py",
        "site/sitecustomize.py": "sitecustomize.py",
    }
    write(root, {"environment": "{}"} | {path: FILES[name] for path, name in etc.items()})
    (root / "opt").mkdir()
    (root / "opt/olympiad").symlink_to(hall.share / "marshal/software")
    (root / "tasks").symlink_to(hall.released)
    folders = ("SEAT_HOME", "SEAT_LOGIN", "SEAT_MOUNTS", "JUPYTER_RUNTIME_DIR", "PATH")

    def python(*arguments):
        command, environment = [sys.executable, *arguments], dict.fromkeys(folders, root)
        return subprocess.check_output(command, env=environment, cwd=root)

    def load(*files):
        python("-c", "from seat_environment import link_models; link_models()")
        return json.loads(
            python("seat_environment.py", sys.executable, "-c", LOAD, json.dumps(files))
        )

    return load


def push(hall, *models):
    hall.contest.edit(**{"seats.models": list(models)})
    done = hall("push")
    assert done.status == 0, done.err
    return " ".join((done.out + done.err).split())


@pytest.mark.parametrize("listed", ["bert-ner", "owner/BERT-ner", "old/name"])
def test_a_model_loads_as_listed_as_the_hub_names_it_and_in_any_case(hall, hub, load, listed):
    push(hall, listed)
    names = [listed, "Owner/bert-NER", "owner/bert-ner", "bert-NER", "Bert-Ner", "other/bert-NER"]
    assert load(*((name, WEIGHTS) for name in names)) == ["bert"] * 5 + [None]
    assert "matches" in hall.push()


def test_a_short_name_that_two_models_have_loads_neither(hall, hub, load):
    push(hall, "Owner/bert-NER", "other/bert-NER")
    assert load(("bert-NER", WEIGHTS), ("other/bert-NER", WEIGHTS)) == [None, "other"]


def test_a_base_model_and_its_code_come_along_and_wait_for_their_round(hall, hub, load):
    hall.contest.deploy(rounds=[PRACTICE, DAY | {"models": ["we/lora-of-custom"]}])
    hall.push()
    files = ("we/custom", WEIGHTS), ("we/code", "net.py"), ("we/words", "words.py")
    assert load(*files) == [None] * 3
    hall.start("day")
    assert load(*files, ("we/code", WEIGHTS)) == ["custom", "net", "words", None]
    push(hall, "we/code")
    assert load(*files, ("we/code", WEIGHTS)) == ["custom", "net", "words", "code"]


def test_a_base_model_that_is_listed_under_another_name_is_pushed_once(hall, hub, load):
    hall.contest.deploy(rounds=[PRACTICE, DAY | {"models": ["we/lora"]}])
    push(hall, "Owner/bert-NER")
    hall.start("day")
    assert load(("old/name", WEIGHTS)) == ["bert"]
    assert [each.parts[-5] for each in hall.share.rglob(WEIGHTS)] == ["hub"]


def test_push_names_a_base_that_the_hub_lacks_and_fetches_it_once_it_can(hall, hub, load):
    said = push(hall, "we/lora-of-folder", "we/lora-of-private")
    assert "we/lora-of-folder (it needs /content/base, which Hugging Face does not have)" in said
    assert "it needs we/private" in said
    hub.repositories["we/private"] = {WEIGHTS: "private"}
    hall.push()
    assert load(("we/private", WEIGHTS)) == ["private"]


def test_a_gated_base_is_refused_by_name(hall, hub):
    hall.contest.edit(**{"seats.models": ["we/lora-of-gated"]})
    done = hall("push")
    assert (done.status, "we/gated is gated" in done.err) == (2, True)


def test_a_lock_of_the_last_release_works_offline_and_is_completed_at_its_commit(hall, hub, load):
    earlier = {"we/lora": {"commit": "5" * 40, "files": ["adapter_config.json"]}}
    store = event_software.store_of(read_event(hall.contest.stack_file))
    config = json.dumps(REPOSITORIES["we/lora"]["adapter_config.json"])
    write(store, {f"models/models--we--lora/{'5' * 40}/adapter_config.json": config})
    (file := lock_file(hall.contest.stack_file)).write_text(
        json.dumps({"version": 1, "models": earlier})
    )
    hub.is_up = False
    push(hall, "we/lora")
    assert load(("old/name", WEIGHTS)) == [None]
    hub.is_up = True
    hall.push()
    assert load(("old/name", WEIGHTS)) == ["bert"]
    assert json.loads(file.read_text())["models"]["we/lora"]["commit"] == "5" * 40


def test_a_bundle_has_what_its_models_need(hall, hub, load):
    hall.contest.edit(**{"seats.models": ["we/lora-of-custom"], "sources.bundle": "bundle"})
    materials = Materials(read_event(hall.contest.stack_file), hall.contest.stack_file)
    gather_software(materials, bundle := Bundle(hall.folder / "bundle"), Console())
    hub.is_up = False
    assert not software_faults(materials, bundle)
    hall.push()
    assert load(("we/custom", WEIGHTS), ("we/code", "net.py")) == ["custom", "net"]
