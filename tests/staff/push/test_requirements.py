"""Requirements as pip, conda and people write them, with the real resolver and a local index."""

import hashlib
import json
import shutil

import pytest
from rich.console import Console

from olympiad.config.stack.stackfile import read_event
from olympiad.staff.push.software import event_software
from olympiad.staff.push.software.lock import Lock, lock_file
from tests.events import problems
from tests.staff.push.conftest import write
from tests.staff.push.test_packages import ask, index, on_the_share  # noqa: F401
from tests.staff.push.wheels import package_index, wheel

pytestmark = pytest.mark.usefixtures("index")


def require(hall, files):
    """Push, with the first of these files as `seats.packages`."""
    write(hall.folder, files)
    hall.contest.edit(**{"seats.packages": next(iter(files))})
    return hall("push")


def asked_for(hall):
    return [w.name for w in Lock.read(hall.contest.stack_file).packages.wheels if w.asked_for]


def test_an_edit_of_any_file_that_is_included_is_resolved_again(hall, index):
    index.publish("helper", "2.0")
    index.publish("extra", "1.0")
    files = {
        "requirements/all.txt": "-r 'общие пакеты.txt'\n--constraint=../pins/a.txt",
        "requirements/общие пакеты.txt": "-rdeep/more.txt\n-r all.txt",
        "requirements/deep/more.txt": "vision",
        "pins/a.txt": "-c b.txt\nextra==1.0",
        "pins/b.txt": "helper<2",
    }
    assert require(hall, files).status == 0
    assert on_the_share(hall) == ["helper-1.0", "vision-1.0"]
    hall.push({"pins/b.txt": "helper>=2"})
    assert on_the_share(hall) == ["helper-2.0", "vision-1.0"]
    hall.push({"requirements/deep/more.txt": "vision\nextra"})
    assert on_the_share(hall) == ["extra-1.0", "helper-2.0", "vision-1.0"]
    assert asked_for(hall) == ["extra", "vision"]


@pytest.mark.parametrize(
    "line",
    [
        "requirements/our wheels/{file}",
        ".\\our wheels\\{file}[extra] ; python_version > '3'",
        "own @ {address}/{file}#sha256=0123",
        "-f 'our wheels'\nown",
    ],
)
def test_a_wheel_that_is_built_again_is_pushed_again_however_it_is_named(hall, line):
    file = wheel(folder := hall.folder / "requirements/our wheels", "own", "0.1")
    text = line.format(file=file.name, address=folder.as_uri())
    done = require(hall, {"requirements/all.txt": "-r own.txt", "requirements/own.txt": text})
    assert (done.status, on_the_share(hall)) == (0, ["own-0.1"]), done.err
    wheel(folder, "own", "0.1", "helper", code="MENDED = True")
    hall.push()
    assert on_the_share(hall) == ["helper-1.0", "own-0.1"]
    assert "MENDED" in next((hall.share / "marshal/software").rglob("own/*.py")).read_text()


def test_an_index_beside_a_package_gives_that_one_and_leaves_the_others(hall, tmp_path_factory):
    with package_index(tmp_path_factory.mktemp("other")) as other:
        other.publish("special", "1.0", "helper")
        assert ask(hall, f"special --index-url {other.url}", "vision").status == 0
    assert on_the_share(hall) == ["helper-1.0", "special-1.0", "vision-1.0"]


@pytest.mark.parametrize(
    "text",
    [
        "torch --index-url http://127.0.0.1:1/whl/cu128\nvision",
        "!pip install -q torch 'vision>=1' -U",
        "torch @ http://127.0.0.1:1/torch-2.9.0%2Bcu128-cp312-cp312-linux_x86_64.whl\nvision",
        "vision @ file:///croot/vision_1700000000001/work/vision\npkg-resources==0.0.0\n"
        "helper @ file:///C:/b/abs_1x/croot/helper_1700000000002/work\n"
        "torch @ file:///home/conda/feedstock_root/build_artifacts/bld/torch_17/work/torch-1.0-py3-none-any.whl",
        "Vision >= 1.0 \\\n  ; sys_platform == 'linux'  # Ours.\ntorch==1.0; os_name == 'nt'",
    ],
    ids=["index", "command", "address", "conda", "markers"],
)
def test_what_is_pasted_or_frozen_works(hall, text):
    done = require(hall, {"requirements.txt": text})
    assert (done.status, on_the_share(hall)) == (0, ["helper-1.0", "vision-1.0"]), done.err


def test_a_file_with_hashes_works(hall, index):
    digest = hashlib.sha256(next((index.folder / "helper").glob("*.whl")).read_bytes()).hexdigest()
    require(hall, {"requirements.txt": f"helper==1.0 \\\n    --hash=sha256:{digest}\n"})
    assert on_the_share(hall) == ["helper-1.0"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("numpy=1.26.4=py311h08b1b3b_0", "pip list --format=freeze"),
        ("numpy      1.26.4   py311h08b1b3b_0  conda-forge", "pip list --format=freeze"),
        ("@EXPLICIT", "pip list --format=freeze"),
        ("-e git+https://git.invalid/a.git@1f2e#egg=a", "pip wheel"),
        ("a @ git+https://me:s3cret@git.invalid/a.git@1f2e", "pip wheel"),
        ("./src/ours", "pip wheel"),
        ("a @ file:///home/me/a-1.0-py3-none-any.whl", "path from the event folder"),
        ("vision --no-deps", "--no-deps cannot be given for one package"),
    ],
)
def test_a_line_that_cannot_work_is_named_with_what_to_write(hall, line, words):
    done = require(hall, {"all.txt": "-r more.txt", "more.txt": f"# Frozen.\nvision\n{line}"})
    said = " ".join(done.err.split())
    assert (done.status, "more.txt, line 3" in said, words in said) == (2, True, True), said
    assert "s3cret" not in said


def test_every_pin_that_the_image_rules_out_is_named_at_once(hall):
    said = require(hall, {"all.txt": "torch==2.1.0\nframes==1.5\nvision==1.0"}).err
    assert "torch==2.1.0, and the image has torch 2.9.0+cu128" in said
    assert "frames==1.5, and the image has frames 2.0" in said


@pytest.mark.parametrize("packages", ["environment.yml", ["timm", "requirements.txt"]])
def test_a_file_is_not_looked_up_as_a_package(packages):
    assert "is not a package" in problems({"seats.packages": packages})[0]


def test_the_lock_has_no_address_and_serves_on_a_laptop_with_another_index(
    hall,
    index,
    monkeypatch,
    tmp_path_factory,
):
    ask(hall, "vision")
    assert "://" not in (locked := lock_file(hall.contest.stack_file).read_text())
    index.publish("helper", "2.0")
    mirror = shutil.move(index.folder, tmp_path_factory.mktemp("mirror"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    with package_index(mirror) as other:
        monkeypatch.setenv("UV_DEFAULT_INDEX", other.url)
        stack_file = hall.contest.stack_file
        (supply,) = event_software.supplies(
            Lock.read(stack_file), read_event(stack_file), hall.folder
        )
        assert [path for path in supply.fetch(Console()) if "helper-1.0.dist-info" in path]
    assert lock_file(stack_file).read_text() == locked


def test_a_lock_of_the_last_release_needs_no_index_and_loses_its_addresses(hall, index):
    own = wheel(hall.folder / "wheels", "own", "0.1")
    lines = ["vision", "-r more.txt", f"./wheels/{own.name}"]
    require(hall, {"all.txt": "\n".join(lines), "more.txt": "helper"})
    stored = json.loads((file := lock_file(hall.contest.stack_file)).read_text())
    asked = "\n".join([stored["image"]["name"], *lines]).encode()
    for named in (b"helper", own.read_bytes()):
        asked += hashlib.sha256(named).hexdigest().encode()
    stored["packages"]["asked"] = hashlib.sha256(asked).hexdigest()
    for each in stored["packages"]["wheels"]:
        each.setdefault("source", f"{index.url}{each['name']}/{each.pop('file')}")
    file.write_text(json.dumps(stored))
    shutil.rmtree(index.folder)
    assert "matches" in hall.push()
    assert "://" not in file.read_text()
    assert [each.source for each in Lock.read(hall.contest.stack_file).packages.wheels] == [
        None,
        f"wheels/{own.name}",
        None,
    ]


def test_a_wheel_whose_path_changes_only_in_letters_outside_ascii_is_resolved_again(hall):
    for folder, version in (("один", "0.1"), ("два", "0.2")):
        own = wheel(hall.folder / folder, "own", version)
        require(hall, {"all.txt": f"--find-links ./{folder}\nown"})
        (locked,) = Lock.read(hall.contest.stack_file).packages.wheels
        assert locked.file == own.name


def test_a_lock_whose_digest_dropped_letters_outside_ascii_keeps_its_versions(hall, index):
    require(hall, {"all.txt": "helper  # помощник"})
    stored = json.loads(locked := (file := lock_file(hall.contest.stack_file)).read_text())
    asked = f"{stored['image']['name']}\nhelper  # ".encode()
    stored["packages"]["asked"] = hashlib.sha256(asked).hexdigest()
    file.write_text(json.dumps(stored))
    index.publish("helper", "2.0")
    assert "matches" in hall.push()
    assert file.read_text() == locked


def test_a_requirements_file_may_have_its_suffix_in_capitals(hall):
    require(hall, {"ALL.TXT": "helper"})
    assert asked_for(hall) == ["helper"]
