"""The archive in which the marshal and its libraries reach the cluster."""

import base64
import hashlib
import os
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

from olympiad.components.marshal import code
from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.config.plan.credentials import Keyring
from tests.events import CHECKOUT, SECRET, objects, plan, run_program

MARSHAL = CHECKOUT / "olympiad/marshal"
IMPORT_ALL = """
import importlib, pathlib
for file in pathlib.Path("olympiad").rglob("*.py"):
    importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
"""


@pytest.fixture(scope="module")
def hall():
    return run_program({"seats.count": 1}, preview=True)


def test_it_fits_its_config_map_with_room_to_grow():
    """Kubernetes refuses a ConfigMap of over 1 MiB, and then no hall can be deployed at all."""
    assert len(code.archive()) < 0.7 * 2**20


def test_it_has_every_file_of_the_marshal_and_each_librarys_licence():
    tracked = subprocess.check_output(["git", "ls-files", MARSHAL], cwd=CHECKOUT, text=True).split()
    assert {path for path in tracked if not path.endswith(".d.ts")} <= code.sources().keys()
    licensed = {path.partition("/")[0] for path in code.sources() if "LICEN" in path}
    assert len(licensed) == len(code.LIBRARIES)


def test_every_module_imports_on_a_python_that_has_no_packages(tmp_path):
    (tmp_path / code.ARCHIVE).write_bytes(code.archive())
    for arguments in (["-m", "tarfile", "-e", code.ARCHIVE], ["-c", IMPORT_ALL]):
        subprocess.run([sys.executable, "-SEB", *arguments], cwd=tmp_path, check=True)


def test_each_library_is_pinned_so_that_two_laptops_send_the_same():
    needs = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {f"{name}=={version(name)}" for name in code.LIBRARIES} <= set(needs)


def test_its_bytes_are_the_same_on_every_laptop(tmp_path):
    def packed(laptop, files):
        for name, content in files.items():
            (file := tmp_path / laptop / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(0o600 + len(files))
            os.utime(file, (len(files), len(files)))
        return code.compress(code.tar_of(dict(code.own_files(tmp_path / laptop))))

    clean = {"a.py": b"a = 1\n", "web/ru.json": '"да"\n'.encode()}
    strays = (".DS_Store", "._a.py", "a.py~", "__pycache__/a.cpython-311.pyc")
    untidy = {name: text.replace(b"\n", b"\r\n") for name, text in reversed(clean.items())}
    archive = packed("one", clean)
    assert packed("two", untidy | dict.fromkeys(strays, b"\xff")) == archive
    assert hashlib.sha256(archive).hexdigest()[:16] == "1b34139318181969"


def test_every_program_mounts_one_immutable_config_map(hall):
    shipped = objects(hall, "ConfigMap")[code.config_map_name()]
    assert shipped["immutable"]
    assert base64.b64decode(shipped["binaryData"][code.ARCHIVE]) == code.archive()
    programs = objects(hall, "DaemonSet") | objects(hall, "Deployment")
    for name in ("gate", "steward", "warden"):
        volumes = programs[name]["spec"]["template"]["spec"]["volumes"]
        mounted = [each["configMap"] for each in volumes if "configMap" in each]
        assert mounted == [{"name": code.config_map_name(), "optional": True}]


def test_other_code_has_another_name_and_the_guard_knows_it(monkeypatch):
    small = plan({"seats.count": 1})
    name, before = code.config_map_name(), fingerprints(small, Keyring(SECRET))
    monkeypatch.setattr(code, "_tar", lambda: b"other")
    after = fingerprints(small, Keyring(SECRET))
    assert [thing for thing in before if before[thing] != after[thing]] == ["the marshal"]
    assert code.config_map_name() != name


def test_a_container_that_restarts_finds_its_code_when_the_archive_is_gone(hall, tmp_path):
    def start():
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
        env = {"PATH": path, "PYTHONPATH": str(tmp_path / "code")}
        given = [*command[:-2], archive, command[-1]]
        return subprocess.run(given, env=env, cwd="/", capture_output=True, text=True).stdout

    gate = objects(hall, "DaemonSet")["gate"]["spec"]["template"]["spec"]["containers"][0]
    command, archive = gate["command"], tmp_path / code.ARCHIVE
    (main := tmp_path / "main.py").write_text("import sys; print('runs', sys.argv[1])")
    (empty := tmp_path / "empty.py").touch()
    files = {"olympiad/__init__.py": empty, "olympiad/marshal/__main__.py": main}
    archive.write_bytes(code.compress(code.tar_of(files)))
    assert start() == start() == "runs gate\n"
    archive.unlink()
    assert start() == "runs gate\n"
