"""A task's own packages and models: the real resolver, steward and seat, with a stand-in hub."""

import json
import shutil
import subprocess
import sys
import venv

import pytest
from rich.console import Console

from olympiad.components.workstation.settings import FILES
from olympiad.config.stack.stackfile import read_event
from olympiad.config.tasks.task_folders import read_task
from olympiad.deploy.downloads.bundle import Bundle
from olympiad.marshal.grading.rules import read_rules
from olympiad.staff.push.send import Materials
from olympiad.staff.push.software import image
from olympiad.staff.push.software.bundling import gather_software, software_faults
from olympiad.staff.push.software.lock import ImageContents, Installed, Lock, lock_file
from olympiad.staff.push.software.on_a_laptop import lay_out_software
from tests.staff.push.conftest import write
from tests.staff.push.test_model_names import WEIGHTS, hub  # noqa: F401
from tests.staff.push.test_packages import PYTHON, index  # noqa: F401
from tests.staff.push.wheels import wheel

IMAGE = {
    "torch": Installed(version="2.9.0+cu128", needs=["arrays"]),
    "arrays": Installed(version="2.0", needs=[]),
    "plots": Installed(version="2.0", needs=["arrays>=2", "absent"]),
}
LAST_ON_THE_PATH = "import os, sys; sys.path.append(os.path.dirname(__file__) + '/image')"
PROGRAM = """
import json, os, sys, seat_environment
variables = os.environ | seat_environment.in_task(*sys.argv[1:3])
os.chdir(seat_environment.HOME)
os.execve(sys.executable, [sys.executable, "-c", sys.argv[3]], variables)
"""


@pytest.fixture(autouse=True)
def has(index, monkeypatch):
    async def in_the_hall(_, name):
        return ImageContents(name=name, python=PYTHON, packages=IMAGE)

    monkeypatch.setattr(image, "in_the_hall", in_the_hall)
    for version in ("1.0", "2.0", "3.0"):
        index.publish("arrays", version)
        index.publish("plots", version, f"arrays>={version}")


@pytest.fixture
def run(hall, tmp_path_factory):
    """What Python prints in a task of a seat. `python` is the image's."""
    root = tmp_path_factory.mktemp("seat")
    write(root, {"environment": "{}", "seat_environment.py": FILES["seat_environment.py"]})
    (root / "opt").mkdir()
    (root / "opt/olympiad").symlink_to(hall.share / "marshal/software")
    (root / "tasks").symlink_to(hall.released)
    variables = dict.fromkeys(("SEAT_LOGIN", "SEAT_MOUNTS", "JUPYTER_RUNTIME_DIR", "PATH"), root)
    (home := root / "home").mkdir()

    def run(task, code, python=sys.executable):
        command, environment = [python, "-c", PROGRAM, "practice", task, code], {"SEAT_HOME": home}
        done = subprocess.check_output(command, env=variables | environment, cwd=root, text=True)
        return done.split()

    return run


def task(name, **settings):
    files = {"statement.md": name, "task.yaml": json.dumps(settings)}
    return {f"tasks/practice/{name}/{path}": text for path, text in files.items()}


def software(hall, name):
    return hall.share / f"marshal/tasks/practice/{name}/.software"


def packages(hall, name):
    found = software(hall, name).glob("python/lib/*/site-packages/*-info")
    return sorted(each.name.removesuffix(".dist-info") for each in found)


@pytest.mark.parametrize("has_a_user_folder", [True, False])
def test_a_tasks_pins_lie_over_the_events_and_the_images(
    hall, index, run, tmp_path_factory, has_a_user_folder
):
    prefix = tmp_path_factory.mktemp("image")
    venv.create(prefix, system_site_packages=has_a_user_folder, symlinks=True)
    # An image's packages come after the user folder on the path, and a venv's before it.
    files = {"image/arrays.py": "VERSION = '2.0'", "sitecustomize.py": LAST_ON_THE_PATH}
    write(prefix / f"lib/python{PYTHON}/site-packages", files)
    index.publish("helper", "2.0")
    hall.contest.edit(**{"seats.packages": ["vision", "helper==2.0"]})
    hall.push(task("old", packages=["arrays==1.0", "helper<2"]) | task("plain"))
    hall.start("practice")
    code = "import arrays, helper, vision; print(arrays.VERSION, helper.VERSION, vision.VERSION)"
    assert run("old", code, prefix / "bin/python") == ["1.0", "1.0", "1.0"]
    assert run("plain", code, prefix / "bin/python") == ["2.0", "2.0", "1.0"]
    assert "matches" in hall.push()


def test_only_what_the_pins_rule_out_or_would_break_is_replaced(hall, index):
    index.publish("vision", "2.0", "torch>=3")
    index.publish("legacy", "1.0", "arrays<2")
    hall.push(
        task("pinned", packages=["arrays==1.0", "torch"])
        | task("needed", packages=["legacy", "torch"])
        | task("loose", packages=["vision", "plots", "arrays"])
    )
    assert packages(hall, "pinned") == ["arrays-1.0", "plots-1.0"]
    assert packages(hall, "needed") == ["arrays-1.0", "legacy-1.0", "plots-1.0"]
    assert packages(hall, "loose") == ["helper-1.0", "vision-1.0"]


def test_a_package_that_cannot_be_made_to_fit_is_named_and_a_conflict_is_refused(hall, index):
    shutil.rmtree(index.folder / "plots")
    write(hall.folder, task("a", packages=["arrays==1.0"]))
    assert "In tasks/practice/a, plots may not work" in hall("push").err
    write(hall.folder, task("a", packages=["arrays==1.0", "arrays>1"]))
    done = hall("push")
    assert (done.status, packages(hall, "a")) == (2, ["arrays-1.0"])
    assert "tasks/practice/a/task.yaml: packages cannot be met" in done.err


def test_files_that_environments_share_are_stored_once_with_their_bytecode(hall, index, hub):
    hall.contest.edit(**{"seats.models": ["we/code"]})
    settings = {"packages": ["vision"], "models": ["we/code"]}
    hall.push(task("a", **settings) | task("b", **settings))
    hall.push(task("c", **settings))
    hall.start("practice")
    for pattern, count in {"vision/*.py": 6, "vision/*/*.pyc": 6, WEIGHTS: 7}.items():
        inodes = [each.stat().st_ino for each in hall.share.rglob(pattern)]
        assert (len(inodes), len({*inodes})) == (count, 1)


def test_models_load_in_their_task_alone_by_name_and_by_path_while_its_round_lasts(hall, hub, run):
    files = {"tasks/practice/a/models/net.pth": "weights", "tasks/day/later/statement.md": ""}
    hall.push(task("a", models=["Owner/bert-NER", "models/net.pth"]) | task("b") | files)
    assert not [*hall.released.iterdir(), *(hall.share / "marshal/software").iterdir()]
    hall.contest.ran("practice", ended=30)
    hall.tasks.hand_out(hall.contest.state)
    code = "from huggingface_hub import try_to_load_from_cache as f; print(bool(f(%r, %r)))"
    assert [run(name, code % ("bert-NER", WEIGHTS)) for name in "ab"] == [["True"], ["False"]]
    paths = [f"Owner/bert-NER/{WEIGHTS}", f"bert-ner/{WEIGHTS}", "net.pth"]
    read = f"for it in {paths}: print(open('a/models/' + it).read())"
    assert run("a", read) == ['"bert"', '"bert"', "weights"]

    write(hall.folder, task("a", models=["models/net.pth"]))
    assert hall("push", "--reason", "a wrong model").status == 0
    assert run("a", "import os; print(*os.listdir('a/models'))") == ["net.pth"]
    corrections = json.loads((hall.released / "practice/.corrections.json").read_text())
    assert corrections == [["a/.software", "a/.task.json", "a/task.yaml"]]
    hall.start("day")
    assert not [*hall.released.rglob("net.pth")]
    assert (hall.released / "practice/a/statement.md").exists()


def test_a_model_file_that_is_missing_or_is_the_jurys_is_refused(hall):
    write(hall.folder, task("a", models=["models/net.pth"]))
    assert "there is no tasks/practice/a/models/net.pth" in hall("push").err
    write(hall.folder, {"tasks/practice/a/jury/answers/net.pth": "secret"})
    (models := hall.folder / "tasks/practice/a/models").mkdir()
    (models / "net.pth").symlink_to("../jury/answers/net.pth")
    assert hall("push").status == 2
    assert not software(hall, "a").exists()


def test_a_change_of_software_regrades_its_task_and_no_other(hall, index):
    def graded(name, *packages):
        files = {f"tasks/practice/{name}/{path}": "" for path in ("jury/score.py", "starter/a.py")}
        return task(name, run="a.py", output="o", baseline=0, target=1, packages=packages) | files

    def digests():
        return [(it.data, it.scorer) for it in read_rules().values()]

    hall.push(graded("a", "helper") | graded("b", "helper"))
    before = digests()
    index.publish("helper", "2.0")
    index.publish("extra", "1.0")
    hall.contest.edit(**{"seats.packages": ["extra"]})
    hall.push()
    assert digests() == before
    hall.push(graded("a", "helper>=2"))
    assert (set(digests()[0]) & set(before[0]), digests()[1]) == (set(), before[1])


def test_a_bundle_has_a_tasks_software_and_a_requirements_file_may_name_a_wheel(hall, index, hub):
    wheel(hall.folder / "tasks/practice/a/wheels", "own", "0.1", "helper")
    lines = {"tasks/practice/a/requirements.txt": "wheels/own-0.1-py3-none-any.whl\r\narrays==1.0"}
    write(hall.folder, task("a", packages="requirements.txt", models=["we/lora"]) | lines)
    hall.contest.edit(**{"sources.bundle": "bundle"})
    materials = Materials(event := read_event(hall.contest.stack_file), hall.contest.stack_file)
    contents = ImageContents(name=event.seats.image, python=PYTHON, packages=IMAGE)
    Lock(image=contents).save(hall.contest.stack_file)
    bundle = Bundle(hall.folder / "bundle")
    assert software_faults(materials, bundle)
    gather_software(materials, bundle, Console())
    assert not software_faults(materials, bundle)
    shutil.rmtree(index.folder)
    hub.is_up = False
    hall.push()
    assert packages(hall, "a") == ["arrays-1.0", "helper-1.0", "own-0.1", "plots-1.0"]
    assert [*software(hall, "a").glob(f"hub/models--old--name/snapshots/*/{WEIGHTS}")]


def test_a_lock_of_the_last_release_stays_as_it_is_until_a_task_has_packages(hall, index):
    hall.contest.edit(**{"seats.packages": ["helper"]})
    hall.push()
    stored = json.loads((file := lock_file(hall.contest.stack_file)).read_text())
    for each in stored["image"]["packages"].values():
        del each["needs"]
    file.write_text(text := json.dumps(stored, indent=1) + "\n")
    assert stored.keys() == {"version", "models", "packages", "image"}
    hall.push(task("a"))
    assert file.read_text() == text
    hall.push(task("a", packages=["arrays==1.0"]))
    assert packages(hall, "a") == ["arrays-1.0", "plots-1.0"]
    assert json.loads(file.read_text())["packages"] == stored["packages"]


def test_on_a_laptop_only_what_the_authors_python_lacks_is_added(hall, hub, run):
    folder = hall.folder / "tasks/practice/a"
    own = wheel(folder / "wheels", "own", "0.1", "helper", "rich")
    write(hall.folder, task("a", packages=[f"wheels/{own.name}"], models=["we/code"]))
    rules = read_task(folder, "practice")[1]
    for into in (hall.share / "first", hall.released / "practice/a"):
        lay_out_software(rules, folder, into, sys.executable, Console())
        hub.is_up = False
    code = f"import own, helper; print(helper.VERSION, open('a/models/code/{WEIGHTS}').read())"
    assert run("a", code) == ["1.0", '"code"']
    assert not [*into.rglob("rich")]
