"""For each row of `olympiad check`, one seat is broken in that one way.

A run tries every seat, so each run finds up to four faults, each at a seat of its own.
A sound seat's GPU is the slice that CDI gave it, of the lab's mock driver. A faulty GPU, the clock
and the stopwatch are stand-ins, which each seat's kernels load from its home.
"""

import json
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.resources import files

import pytest

from olympiad.cluster.kube import Access
from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.engine.workspace import Workspace
from olympiad.lab.layout import DOMAIN
from olympiad.staff.check import run
from olympiad.staff.check.expected import Expected
from olympiad.staff.check.rows import ROWS
from olympiad.staff.check.verdict import Outcome
from tests.lab.hall.builds import another_build
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("breaks and restarts every seat")]

SEAT = "seat-02"
ALWAYS = [row.name for row in ROWS if row.applies(Expected())]
"""This hall has no rounds, and nothing to push."""
STAND_INS = (
    (files("tests.staff.check") / "fake_cuda.py").read_text()
    + """
import itertools, os, sys, time
card, tick, load = {}, 1, ctypes.CDLL
ctypes.CDLL = lambda name, *a, **k: (
    FakeCuda(os.environ["SEAT"], **SLICE | card) if card and "libcuda" in name
    else load(name, *a, **k)
)
time.perf_counter = lambda ticks=itertools.count(): next(ticks) * tick
"""
)
# Jupyter would wait a minute for a kernel that died as it started.
DIES_AT_THE_PROBE = (
    "sys.addaudithook(lambda e, a: e == 'compile' and '_LFS_STUB' in str(a[0]) and os._exit(1))"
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


def only(found, expected):
    """Both are by seat and row. `expected` has some of the words of each reason."""
    assert found.keys() == expected.keys(), found
    for where, words in expected.items():
        assert words, "any reason holds the empty string"
        assert words in found[where], found


@contextmanager
def applied(hall, *objects):
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    hall.lab.kubectl("create", "-n", "olympiad", "-f", "-", stdin=manifest)
    try:
        yield
    finally:
        hall.lab.kubectl("delete", "-n", "olympiad", "-f", "-", stdin=manifest)


@contextmanager
def edited(hall, kind, seat, edit):
    """As by someone with kubectl. It is put back afterwards."""
    kubectl, named = hall.lab.kubectl, ("-n", "olympiad", kind, seat)
    text = kubectl("get", *named, "-o", "json", "--show-managed-fields")
    before, after = json.loads(text), json.loads(text)
    edit(after)

    def put(thing):
        thing["metadata"].pop("resourceVersion", None)
        kubectl("replace", "-f", "-", stdin=json.dumps(thing))

    put(after)
    try:
        yield
    finally:
        put(before)
        put(before)  # This time nothing differs, so its fields are Pulumi's again.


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
        [row, "4", "-", "-"] for row in ALWAYS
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
    assert outcomes == dict.fromkeys(ALWAYS, Outcome.UNCHECKED) | {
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
    spec = hall.get("ingresses")["seats"]["spec"] | {"tls": [{"secretName": "stray"}]}
    spec["rules"] = [spec["rules"][0] | {"host": "stray.invalid"}]
    with applied(
        hall,
        secret,
        {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "spec": spec, **named},
    ):
        only(eventually(failures), {(SEAT, "certificate"): "self-signed"})
    hall.event.visit(hall.urls[SEAT]).close()


@pytest.mark.parametrize(
    "faults",
    [
        [
            (DIES_AT_THE_PROBE, "kernel", "the kernel died"),
            ("os.environ['LAB_DEV'] = '/nowhere'", "gpu", "it sees 0 GPUs"),
            ("card['count'] = 2", "gpu", "it sees 2 GPUs"),
            ("card['memory'] = SLICE['memory'] // 2", "gpu", "with 9.8Gi, not 2g.20gb"),
        ],
        [
            ("card['flip'] = 1", "gpu", "wrong results"),
            ("card['flip'] = 0; FakeCuda.cuInit = lambda *_: os.abort()", "gpu", "the kernel died"),
            ("time.time = lambda real=time.time: real() + 600", "clock", "ahead of this machine"),
            ("tick = 2", "speed", "takes 2.0 times as long"),
        ],
    ],
    ids=["no kernel, and the wrong GPUs", "faulty GPUs, the clock and speed"],
)
def test_what_the_kernel_finds(hall, failures, faults):
    expected = {}
    with ExitStack() as undo:
        for seat, (code, row, words) in zip(hall.urls, faults, strict=True):
            customise(hall, seat, code)
            undo.callback(customise, hall, seat)
            expected[seat, row] = words
        only(failures(), expected)


def test_home_quota_allowed_and_closed(hall, failures):
    spec = {
        "podSelector": {"matchLabels": {"olympiad/seat": "seat-04"}},
        "policyTypes": ["Egress"],
        "egress": [{}],
    }
    policy = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": "stray"},
    }
    leaks = "the API server, its worker, the ingress, the internet, DNS"
    with applied(hall, policy | {"spec": spec}), ExitStack() as undo:
        for seat, option in {"seat-01": "ro", "seat-02": "size=30g"}.items():
            hall.run_inside("mount", "-o", f"remount,{option}", hall.home(seat))
            undo.callback(hall.run_inside, "mount", "-o", "remount,rw,size=20g", hall.home(seat))
        no_way_back = ("blackhole", hall.pod("seat-03")["status"]["podIP"])
        hall.run_inside("ip", "route", "add", *no_way_back)
        undo.callback(hall.run_inside, "ip", "route", "delete", *no_way_back)
        only(
            eventually(lambda: ("seat-04", "closed") in (found := failures()) and found),
            {
                ("seat-01", "home"): "Read-only",
                ("seat-02", "quota"): "30Gi, not 20Gi",
                ("seat-03", "allowed"): "cannot reach judge on 8080",
                ("seat-04", "closed"): leaks,
            },
        )
    eventually(lambda: not failures())


@pytest.mark.release
def test_image_login_datasets_and_limits(hall, failures, supplies, tmp_path):
    def writable(server):
        pod = server["spec"]["template"]["spec"]
        for place in (
            *pod["containers"][0]["volumeMounts"],
            *(v.get("persistentVolumeClaim", {}) for v in pod["volumes"]),
        ):
            place.pop("readOnly", None)

    def smaller(server):
        for amounts in server["spec"]["template"]["spec"]["containers"][0]["resources"].values():
            amounts["memory"] = "500Mi"

    other = hall.get("secrets")["seat-01"]["data"]
    restarted = ("seat-02", "seat-03", "seat-04")  # So the first alone keeps the old build.
    try:
        with (
            another_build(hall, supplies, tmp_path),
            edited(hall, "secrets", "seat-02", lambda secret: secret.update(data=other)),
            edited(hall, "statefulsets", "seat-03", writable),
            edited(hall, "statefulsets", "seat-04", smaller),
        ):
            hall.delete_pod(*restarted)
            found = failures()
    finally:
        hall.delete_pod(*restarted)
    only(
        found,
        {
            ("seat-01", "image"): "most seats do not",
            ("seat-02", "login"): "refuses the gate",
            ("seat-03", "datasets"): "not mounted read-only",
            ("seat-04", "limits"): "500Mi",
        },
    )


def test_a_dataset_that_is_only_a_pointer_fails_everywhere(hall, failures):
    (folder := hall.lab.share / "models/bert").mkdir()
    (folder / "model.bin").write_text("version https://git-lfs.github.com/spec/v1\n")
    found = failures()
    shutil.rmtree(folder)
    assert found == {
        (seat, "datasets"): "/models/bert/model.bin is a Git LFS pointer, not the data"
        for seat in hall.urls
    }
