"""For each row of `olympiad check`, one seat is broken in that one way.

The GPU, the clock and the stopwatch are stand-ins, which each seat's kernels load from its home.
"""

import json
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files

import pytest

from olympiad.check import run
from olympiad.check.rows import REMEDIES, Outcome
from olympiad.config.stackfile import read_plan
from olympiad.engine.workspace import Workspace
from olympiad.kube import Access
from olympiad.lab.layout import DOMAIN
from tests.lab.hall.builds import another_build
from tests.waiting import eventually

pytestmark = pytest.mark.lab

SEAT = "seat-02"
STAND_INS = (
    (files("tests.check") / "fake_cuda.py").read_text()
    + """
import itertools, os, time
card, tick = {"uuid": os.environ["SEAT"], **SLICE}, 1
load = ctypes.CDLL
ctypes.CDLL = lambda n, *a, **k: FakeCuda(**card) if n == "libcuda.so.1" else load(n, *a, **k)
time.perf_counter = lambda ticks=itertools.count(): next(ticks) * tick
"""
)


def customise(hall, seat, code=""):
    packages = hall.home(seat) / ".local/lib/python3.13/site-packages"
    hall.run_inside("mkdir", "-p", packages)
    write = hall.inside("tee", packages / "usercustomize.py")
    subprocess.run(write, input=STAND_INS + code, text=True, check=True, capture_output=True)


@pytest.fixture(scope="module", autouse=True)
def _sound_seats(hall, venue):
    """Each home is a filesystem of the promised size, as it seems to be under a quota."""
    options = "size=20g,uid=1000,gid=100,mode=700"
    for seat in hall.urls:
        hall.run_inside("mount", "-t", "tmpfs", "-o", options, "home", hall.home(seat))
        customise(hall, seat)
    hall.delete_pod(*hall.urls)
    yield
    for seat in hall.urls:
        hall.run_inside("umount", "--lazy", hall.home(seat))
    hall.delete_pod(*hall.urls)


@pytest.fixture
def failures(hall, olympiad):
    def failures():
        done = olympiad("check", "--json", "-C", hall.event.folder)
        report = json.loads(done.out)
        found = [each for each in report["checks"] if each["outcome"] == "failed"]
        assert (done.status, report["verdict"]) == ((1, "no-go") if found else (0, "go"))
        assert all(each["remedy"] for each in found)
        return {(each["seat"], each["check"]): each["why"] for each in found}

    return failures


def only(failures, row, words, seat=SEAT):
    assert list(failures) == [(seat, row)], failures
    assert words in failures[seat, row]


@contextmanager
def applied(hall, *objects):
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    hall.lab.kubectl("create", "-n", "olympiad", "-f", "-", stdin=manifest)
    try:
        yield
    finally:
        hall.lab.kubectl("delete", "-n", "olympiad", "-f", "-", stdin=manifest)


@contextmanager
def edited(hall, kind, edit):
    """As by someone with kubectl. The seat restarts, and is put back afterwards."""
    kubectl, named = hall.lab.kubectl, ("-n", "olympiad", kind, SEAT)
    text = kubectl("get", *named, "-o", "json", "--show-managed-fields")
    before, after = json.loads(text), json.loads(text)
    edit(after)

    def put(thing):
        thing["metadata"].pop("resourceVersion", None)
        kubectl("replace", "-f", "-", stdin=json.dumps(thing))

    put(after)
    try:
        hall.delete_pod(SEAT)
        yield
    finally:
        put(before)
        put(before)  # This time nothing differs, so its fields are Pulumi's again.
        hall.delete_pod(SEAT)


def test_a_sound_hall_is_a_go_and_its_homes_show_no_trace(hall, olympiad):
    homes = ("find", hall.lab.share / "homes", "-printf", "%p %s %T@\n")
    for seat in hall.urls:  # Python compiles the stand-ins into the home.
        with hall.kernel(seat) as kernel:
            kernel.run("pass")
    before = hall.run_inside(*homes)
    done = olympiad("check", "-C", hall.event.folder)
    print(done.out)
    assert (done.status, done.out.splitlines()[-1]) == (0, "GO: 4 seats passed.")
    assert [line.split() for line in done.out.splitlines()[1:-2]] == [
        [row, "4", "-", "-"] for row in REMEDIES
    ]
    assert hall.run_inside(*homes) == before
    with hall.contestant(SEAT) as visit:
        assert visit.request("GET", "/api/kernels").json() == []


def test_address_and_what_lies_behind_it_is_not_passed(hall):
    plan, access = read_plan(hall.event.stack_file), Access.from_file(hall.lab.kubeconfig)
    seats = [replace(s, url=f"https://{s.hostname}:1") if s.id == SEAT else s for s in plan.seats]
    keyring = Workspace(hall.event.stack_file).keyring()
    verdicts = run.check(plan, access, keyring, seats, (), lambda: None).verdicts
    outcomes = {row: verdict.outcome for row, verdict in verdicts.pop(SEAT).items()}
    assert outcomes == dict.fromkeys(REMEDIES, Outcome.UNCHECKED) | {
        "address": "failed",
        "image": "passed",
    }
    assert {v.outcome for rows in verdicts.values() for v in rows.values()} == {Outcome.PASSED}


def test_certificate(hall, failures, tmp_path):
    host, files = (
        f"{SEAT}.{DOMAIN}",
        ("-keyout", tmp_path / "tls.key", "-out", tmp_path / "tls.crt"),
    )
    make = [
        "openssl",
        "req",
        "-x509",
        "-nodes",
        "-subj",
        "/CN=x",
        "-addext",
        f"subjectAltName=DNS:{host}",
    ]
    subprocess.run([*make, *files], check=True, capture_output=True)
    pair = {file.name: file.read_text() for file in tmp_path.iterdir()}
    named = {"metadata": {"name": "stray"}}
    secret = {"apiVersion": "v1", "kind": "Secret", "stringData": pair, **named}
    spec = hall.get("ingresses")[SEAT]["spec"] | {"tls": [{"secretName": "stray"}]}
    spec["rules"][0]["host"] = "stray.invalid"
    with applied(
        hall,
        secret,
        {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "spec": spec, **named},
    ):
        only(eventually(failures), "certificate", "self-signed")
    hall.event.visit(hall.urls[SEAT]).close()


def test_login(hall, failures):
    other = hall.get("secrets")["seat-01"]["data"]
    with edited(hall, "secrets", lambda secret: secret.update(data=other)):
        only(failures(), "login", "refuses the gate")


@pytest.mark.parametrize(
    ("code", "row", "words"),
    [
        ("os._exit(1)", "kernel", ""),
        ("ctypes.CDLL = load", "gpu", "it sees 0 GPUs"),
        ("card['count'] = 2", "gpu", "it sees 2 GPUs"),
        ("card['memory'] //= 2", "gpu", "with 9.8Gi, not 2g.20gb"),
        ("card['flip'] = 1", "gpu", "wrong results"),
        ("FakeCuda.cuCtxSynchronize = lambda _: os.abort()", "gpu", "the kernel died"),
        ("time.time = lambda real=time.time: real() + 600", "clock", "ahead of this machine"),
        ("tick = 2", "speed", "takes 2.0 times as long"),
    ],
)
def test_what_the_kernel_finds(hall, failures, code, row, words):
    customise(hall, SEAT, code)
    found = failures()
    customise(hall, SEAT)
    only(found, row, words)


@pytest.mark.parametrize(
    ("option", "row", "words"),
    [("ro", "home", "Read-only"), ("size=30g", "quota", "30Gi, not 20Gi")],
)
def test_the_home(hall, failures, option, row, words):
    hall.run_inside("mount", "-o", f"remount,{option}", hall.home(SEAT))
    found = failures()
    hall.run_inside("mount", "-o", "remount,rw,size=20g", hall.home(SEAT))
    only(found, row, words)


def test_datasets(hall, failures):
    def writable(server):
        pod = server["spec"]["template"]["spec"]
        for place in (
            *pod["containers"][0]["volumeMounts"],
            *(v.get("persistentVolumeClaim", {}) for v in pod["volumes"]),
        ):
            place.pop("readOnly", None)

    with edited(hall, "statefulsets", writable):
        only(failures(), "datasets", "not mounted read-only")


def test_a_dataset_that_is_only_a_pointer_fails_everywhere(hall, failures):
    (folder := hall.lab.share / "models/bert").mkdir()
    (folder / "model.bin").write_text("version https://git-lfs.github.com/spec/v1\n")
    found = failures()
    shutil.rmtree(folder)
    assert found == {
        (seat, "datasets"): "/models/bert/model.bin is a Git LFS pointer, not the data"
        for seat in hall.urls
    }


def test_closed(hall, failures):
    spec = {
        "podSelector": {"matchLabels": {"olympiad/seat": SEAT}},
        "policyTypes": ["Egress"],
        "egress": [{}],
    }
    policy = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": "stray"},
    }
    with applied(hall, policy | {"spec": spec}):
        only(
            eventually(failures),
            "closed",
            "the API server, its worker, the ingress, the internet, DNS",
        )
    eventually(lambda: not failures())


def test_allowed(hall, failures):
    no_way_back = ("blackhole", hall.pod(SEAT)["status"]["podIP"])
    hall.run_inside("ip", "route", "add", *no_way_back)
    found = failures()
    hall.run_inside("ip", "route", "delete", *no_way_back)
    only(found, "allowed", "cannot reach judge on 8080")


def test_image(hall, failures, supplies, tmp_path):
    with another_build(hall, SEAT, supplies, tmp_path):
        only(failures(), "image", "most seats do not")


def test_limits(hall, failures):
    def smaller(server):
        for amounts in server["spec"]["template"]["spec"]["containers"][0]["resources"].values():
            amounts["memory"] = "500Mi"

    with edited(hall, "statefulsets", smaller):
        only(failures(), "limits", "500Mi")
