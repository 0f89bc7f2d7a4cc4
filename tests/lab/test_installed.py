"""An organiser who has neither the checkout nor Pulumi: from `pip install` to `down`."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from ruamel.yaml import YAML

from olympiad.lab.commands import run
from tests.events import CHECKOUT
from tests.lab.hall.hall import new_cluster
from tests.lab.plugins import command_provider
from tests.pdf import pages
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("installs the package, and boots a cluster")]


class Laptop:
    def __init__(self, folder, supplies):
        self.folder, self.event, self.venv = folder, folder / "the final", folder / "venv"
        self.source = folder / "source"
        for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=CHECKOUT).split("\0"):
            if name and os.path.lexists(CHECKOUT / name):
                (self.source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, self.source / name, follow_symlinks=False)
        author = "-c user.name=test -c user.email=test@example.org"
        run("sh", "-c", f"git init -q && git add . && git {author} commit -qm all", cwd=self.source)
        run(sys.executable, "-m", "venv", self.venv)

        # The providers are where Pulumi's own download would have put them.
        self.env = {name: value for name, value in os.environ.items() if "PULUMI" not in name}
        self.env |= {
            "PULUMI_HOME": str(folder / "pulumi"),
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "1",
        }
        for plugin, place in {
            "kubernetes-v4.24.1": supplies.provider,
            "command-v1.2.1": command_provider(folder / "command"),
        }.items():
            shutil.copytree(
                place, folder / f"pulumi/plugins/resource-{plugin}", copy_function=os.symlink
            )

    def pip(self, *arguments):
        run(self.venv / "bin/pip", *arguments, cwd=self.folder)

    def olympiad(self, *arguments, status=0):
        here = self.event if self.event.exists() else self.folder
        command = [self.venv / "bin/olympiad", *arguments]
        done = subprocess.run(
            command, cwd=here, env=self.env, capture_output=True, text=True, input=""
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        print("$ olympiad", *arguments, f"\n{done.stderr}{done.stdout}")
        return done

    def json(self, *arguments):
        return json.loads(self.olympiad(*arguments, "--json").stdout)


@pytest.fixture(scope="module")
def laptop(tmp_path_factory, supplies):
    laptop = Laptop(tmp_path_factory.mktemp("laptop"), supplies)
    pinned = f"--constraint={laptop.source}/requirements.txt"
    laptop.pip("install", "--no-compile", pinned, f"git+file://{laptop.source}")
    return laptop


@pytest.fixture(autouse=True)
def _no_event_yet(laptop):
    shutil.rmtree(laptop.event, ignore_errors=True)


@pytest.mark.release
def test_from_a_git_url_a_new_event_previews(laptop, supplies):
    laptop.olympiad("init", "the final")
    stack_file = (laptop.event / "Pulumi.event.yaml").read_bytes()
    assert "already has" in laptop.olympiad("init", ".", status=2).stderr
    assert len(laptop.json("preview")["seats"]["added"]) == 9
    assert "add --yes" in laptop.olympiad("up", status=2).stderr
    assert "no host key is pinned" in laptop.olympiad("up", "--yes", status=1).stderr
    assert "no cluster yet" in laptop.olympiad("status", status=1).stderr
    assert (laptop.event / "Pulumi.event.yaml").read_bytes() == stack_file

    path = os.pathsep.join([*map(str, supplies.programs), os.defpath])
    plain = {
        "PATH": path,
        "PULUMI_CONFIG_PASSPHRASE_FILE": "passphrase",
        "PULUMI_SKIP_UPDATE_CHECK": "1",
    }
    assert "seat-09" in run(
        "pulumi", "preview", "-s", "event", cwd=laptop.event, env=laptop.env | plain
    )

    (laptop.event / "passphrase").write_text("another")
    assert "the passphrase is not the one" in laptop.olympiad("slips", status=1).stderr


@pytest.fixture
def lab(supplies, beside_the_cache):
    with new_cluster(beside_the_cache / "installed", supplies, seats=3) as event:
        yield event


@pytest.mark.release
def test_from_a_wheel_a_roster_becomes_a_hall(laptop, lab):
    laptop.pip("wheel", "--no-deps", laptop.source)
    laptop.pip("install", "--force-reinstall", "--no-deps", *laptop.folder.glob("*.whl"))
    shutil.rmtree(laptop.source)
    laptop.olympiad("init", "the final")

    yaml, stack_file = YAML(), laptop.event / "Pulumi.event.yaml"
    ours, labs = yaml.load(stack_file), yaml.load(lab.stack_file)["config"]
    del labs["olympiad:secret"], labs["olympiad:seats"]["count"]
    labs["olympiad:seats"]["roster"] = "roster.csv"
    ours["config"].update(labs)
    yaml.dump(ours, stack_file)
    for name in ("ca.pem", "tls.pem", "tls.key"):
        shutil.copy(lab.folder / name, laptop.event)

    def slips():
        laptop.olympiad("slips")
        text = "\n".join(pages(laptop.event / "slips.pdf"))
        found = re.findall(r"(seat-\d+)\s+(\w+)\s+Address\s+(\S+)\s+Password\s+(\S+)", text)
        return {name: (url.replace("login", seat), password) for seat, name, url, password in found}

    def cell(url, password, code):
        with closing(lab.visit(url)) as visit:
            assert visit.log_in(password)
            eventually(lambda: visit.request("GET", "/api").is_success)
            with visit.kernel() as kernel:
                return kernel.run(code)

    (laptop.event / "roster.csv").write_text("Name\nAnna\nБорис\nChen\n", "utf-8-sig")
    before, first = slips(), laptop.olympiad("up", "--yes")
    assert re.search("Seats: started.*Ready: 3 of 3 seats ready", first.stderr, re.S)
    for name, login in before.items():
        cell(*login, f"open('mine', 'w').write({name!r})")
    assert laptop.json("check", "--skip", "quota,speed")["verdict"] == "go"
    assert "this storage has no quotas" in laptop.olympiad("check", status=1).stdout
    assert "Anna" in laptop.olympiad("status").stdout
    objects = lab.lab.kubectl("get", "all,ingress,cm,pv,pvc", "-A", "-o", "yaml")
    assert not re.search(r"\bAnna\b", objects)  # The marshal's base64 may spell it by chance.

    # Anna moves, Chen stays, and Dina is given the seat of one who has left.
    (laptop.event / "roster.csv").write_text("seat;name\n;Chen\n2;Dina\n7;Anna\n")
    fates = {"added": ["seat-07"], "restarted": ["seat-02"], "removed": ["seat-01"]}
    assert laptop.json("preview")["seats"] == laptop.json("up", "--yes")["seats"] == fates
    after, read = slips(), "import glob; print(*(open(name).read() for name in glob.glob('*')))"
    assert {name: cell(*login, read) for name, login in after.items()} == {
        "Dina": "",
        "Chen": "Chen",
        "Anna": "Anna",
    }
    assert (after["Chen"], after["Anna"][1]) == (before["Chen"], before["Anna"][1])
    with closing(lab.visit(after["Dina"][0])) as visit:
        assert not visit.log_in(before["Борис"][1])
    assert laptop.olympiad("preview").stdout == "Nothing changes.\n"

    assert "never collected" in laptop.olympiad("down", "--yes", status=1).stderr
    laptop.olympiad("collect", "work")
    assert (laptop.event / "work/seat-07/work/mine").read_text() == "Anna"
    laptop.olympiad("down", "--yes")
    assert "olympiad" not in lab.lab.kubectl("get", "namespaces")
    assert len(list(lab.lab.share.glob("homes/*/mine"))) == 3
