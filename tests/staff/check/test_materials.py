"""The probes of packages, models and data, run here against folders that are wrong."""

import zipfile

import pytest

from olympiad.staff.check.expected import Expected
from olympiad.staff.check.inside import materials
from tests.events import plan
from tests.staff.push.conftest import write
from tests.staff.push.wheels import wheel


def test_a_package_must_be_there_in_its_version_and_import(tmp_path, monkeypatch):
    for name, code in (("sound", ""), ("broken", "import libgl_is_missing")):
        zipfile.ZipFile(wheel(tmp_path, name, "1.0", code=code)).extractall(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    materials.packages({"sound": ("1.0", True), "broken": ("1.0", False)})
    for wanted, words in (
        ({"absent": ("1.0", False)}, "it lacks absent"),
        ({"sound": ("2.0", False)}, "it has sound 1.0, not 2.0"),
        ({"broken": ("1.0", True)}, "libgl_is_missing"),
    ):
        with pytest.raises(OSError, match=words):
            materials.packages(wanted)


def test_a_model_must_be_at_its_commit_with_all_its_files(tmp_path, monkeypatch):
    write(tmp_path / "models--a--b", {"refs/main": "c1", "snapshots/c1/config.json": "{}"})
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    materials.models({"a/b": ("c1", ["config.json"])})
    for wanted, words in (
        ({"a/c": ("c1", [])}, "it lacks a/c"),
        ({"a/b": ("c2", [])}, "it lacks a/b at c2"),
        ({"a/b": ("c1", ["weights"])}, "weights"),
    ):
        with pytest.raises(OSError, match=words):
            materials.models(wanted)


def test_data_that_is_missing_or_of_another_size_is_named(tmp_path):
    write(tmp_path, {"right": "12", "short": "1"})
    right, *wrong = (str(tmp_path / name) for name in ("right", "short", "missing"))
    assert materials.data(dict.fromkeys((right, *wrong), 2)) == wrong


def test_only_the_jury_may_read_a_round_that_has_not_begun():
    contestant, jury = plan({"seats.count": 1, "roles.jury.count": 1}).seats
    expected, seen = Expected(begun=frozenset({"practice"})), ["practice", "day"]
    assert (expected.early(contestant, seen), expected.early(jury, seen)) == (["day"], [])
