"""`seats.packages`, with the real resolver and an index on the loopback."""

import shutil
import sys

import pytest
from rich.console import Console

from olympiad.config.stack.stackfile import read_event
from olympiad.deploy.downloads.bundle import Bundle
from olympiad.staff.push.send import Materials
from olympiad.staff.push.software import image
from olympiad.staff.push.software.bundling import gather_software, software_faults
from olympiad.staff.push.software.lock import ImageContents, Installed, Lock
from tests.staff.push.conftest import write
from tests.staff.push.wheels import package_index, wheel

PYTHON = "{}.{}".format(*sys.version_info)
HAS = {
    "torch": Installed(version="2.9.0+cu128"),
    "frames": Installed(version="2.0", extras=["excel"], requires=['sheets; extra == "excel"']),
}


@pytest.fixture
def index(hall, tmp_path_factory, monkeypatch):
    async def in_the_hall(_, name):
        return ImageContents(name=name, python=PYTHON, packages=HAS)

    monkeypatch.setattr(image, "in_the_hall", in_the_hall)
    with package_index(tmp_path_factory.mktemp("index")) as index:
        monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
        monkeypatch.setenv("UV_NO_CACHE", "1")
        index.publish("torch", "3.0", "cuda")
        index.publish("vision", "1.0", "torch>=2", "helper", 'apple; sys_platform == "darwin"')
        index.publish("helper", "1.0")
        yield index


def ask(hall, *packages):
    hall.contest.edit(**{"seats.packages": list(packages)})
    return hall("push")


def on_the_share(hall):
    found = (hall.share / "marshal/software/python").glob(
        f"lib/python{PYTHON}/site-packages/*-info"
    )
    return sorted(each.name.removesuffix(".dist-info") for each in found)


def test_what_the_image_has_is_never_fetched_and_the_rest_is_ready_to_run(hall, index):
    index.publish("sheets", "1.0")
    assert ask(hall, "vision", "torch", "frames[excel]").status == 0
    assert on_the_share(hall) == ["helper-1.0", "sheets-1.0", "vision-1.0"]
    script = (prefix := hall.share / "marshal/software/python") / "bin/run-vision"
    assert script.read_text().startswith("#!/usr/bin/env python\n")
    assert script.stat().st_mode & 0o111 == 0o111
    assert list(prefix.rglob("vision/__pycache__/*.pyc"))
    wheels = Lock.read(hall.contest.stack_file).packages.wheels
    assert [each.name for each in wheels if each.asked_for] == ["vision"]


def test_versions_stay_when_one_is_added_and_a_package_that_is_dropped_goes_whole(hall, index):
    ask(hall, "vision")
    index.publish("helper", "2.0")
    index.publish("extra", "1.0")
    ask(hall, "vision", "extra")
    assert on_the_share(hall) == ["extra-1.0", "helper-1.0", "vision-1.0"]
    ask(hall, "helper>=2")
    assert on_the_share(hall) == ["helper-2.0"]
    assert not list((hall.share / "marshal/software").rglob("vision"))
    ask(hall)
    assert not list((hall.share / "marshal/software/python").iterdir())


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("torch==3.0", "has torch 2.9.0+cu128, which cannot be replaced"),
        ("needy", "has torch 2.9.0+cu128, which cannot be replaced"),
        ("maconly", "no wheels with a matching platform tag"),
        ("nosuch", "nosuch was not found"),
        ("vision >>> 1", "parse"),
    ],
)
def test_a_conflict_or_a_missing_wheel_changes_nothing(hall, index, asked, words):
    index.publish("needy", "1.0", "torch<2")
    index.publish("maconly", "1.0", tag="py3-none-macosx_11_0_arm64")
    ask(hall, "helper")
    before = Lock.read(hall.contest.stack_file)
    for done in (ask(hall, asked), hall("up", "--yes")):
        assert done.status == 2
        assert words in " ".join(done.err.replace("`", "").split())
    assert (on_the_share(hall), Lock.read(hall.contest.stack_file)) == (["helper-1.0"], before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_requirements_file_may_name_a_wheel_of_ones_own(hall, index, encoding):
    wheel(hall.folder / "wheels", "own", "0.1", "helper")
    text = "# Наш пакет\r\n./wheels/own-0.1-py3-none-any.whl\r\n"
    write(hall.folder, {"requirements.txt": text.encode(encoding)})
    hall.contest.edit(**{"seats.packages": "requirements.txt"})
    hall.push()
    assert on_the_share(hall) == ["helper-1.0", "own-0.1"]

    wheel(hall.folder / "wheels", "own", "0.1", code="MENDED = True")
    hall.push()
    assert "MENDED" in next((hall.share / "marshal/software").rglob("own/*.py")).read_text()


def test_with_a_bundle_a_push_needs_no_index(hall, index):
    hall.contest.edit(**{"seats.packages": ["vision"], "sources.bundle": "bundle"})
    materials = Materials(event := read_event(hall.contest.stack_file), hall.contest.stack_file)
    contents = ImageContents(name=event.seats.image, python=PYTHON, packages=HAS)
    Lock(image=contents).save(hall.contest.stack_file)
    bundle = Bundle(hall.folder / "bundle")
    assert software_faults(materials, bundle)
    gather_software(materials, bundle, Console())
    (bundle.folder / "wheels/helper-1.0-py3-none-any.whl").write_text("damaged")
    assert "is damaged" in software_faults(materials, bundle)[0]
    gather_software(materials, bundle, Console())
    assert not software_faults(materials, bundle)

    shutil.rmtree(index.folder)
    hall.push()
    assert on_the_share(hall) == ["helper-1.0", "vision-1.0"]
