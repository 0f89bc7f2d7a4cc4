"""`olympiad bundle`, against a real registry and a file server on the loopback."""

import json
import tarfile
from types import SimpleNamespace

import pulumi
import pytest
from rich.console import Console

from olympiad.deploy.downloads.bundle import RKE2_IMAGES, Bundle, image_entry
from olympiad.deploy.engine.workspace import Workspace
from olympiad.lab.commands import run
from olympiad.lab.supplies import images
from tests import origin
from tests.events import own_cluster, run_program, venue
from tests.lab import supplies as extras

pytestmark = pytest.mark.lab

SEAT_IMAGE, MARSHAL_IMAGE = "images.invalid/team/seat:1", "images.invalid/team/python:1"
PASSWORD = "hunter2-hunter2"
HTPASSWD = "team:$2b$04$QJQKq8qtgSRO2S5pV4FOBOWD67AT1mk8NXTK3RSfR2bA0aHD1PPnm"


@pytest.fixture
def event(tmp_path, registry, olympiad):
    digests = [
        origin.push(registry, image) for image in (SEAT_IMAGE, MARSHAL_IMAGE, *origin.CHART_IMAGES)
    ]
    with origin.serve_files(origin.publish(tmp_path / "origin")) as server:
        folder = tmp_path / "bundle"
        changes = own_cluster(tmp_path) | {
            "pools.a100.gpu.driver": "host",
            "monitoring.enabled": False,
            "seats.count": 1,
            "seats.image": SEAT_IMAGE,
            "versions.marshalImage": MARSHAL_IMAGE,
            "sources": origin.sources(server.url)
            | {"bundle": str(folder), "mirrors": {"*": registry}},
        }
        del changes["cluster"]

        def bundle(*options):
            (tmp_path / "Pulumi.x.yaml").write_text(json.dumps({"config": venue(changes)}))
            server.log.clear()
            return olympiad("bundle", "-C", tmp_path, *options)

        yield SimpleNamespace(
            bundle=bundle, changes=changes, digest=digests[0], folder=folder, server=server
        )


def test_it_gathers_everything_once_with_checksums(event):
    assert event.bundle("--check").status == 1
    done = event.bundle()
    assert done.status == 0, done.err
    assert "pulumi plugin install resource command v1.2.1 --file" in done.out
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=event.folder).splitlines()
    kinds = sorted(line.partition("/")[0] for line in checked)
    assert kinds == ["charts"] * 2 + ["images"] * 4 + ["plugins"] * 2 + ["rke2"] * 2
    assert (event.bundle().status, event.server.log) == (0, [])
    assert (event.bundle("--check").status, event.server.log) == (0, [])


def test_a_download_that_is_cut_off_carries_on_from_there(event):
    event.server.cut.add(RKE2_IMAGES)
    done = event.bundle()
    assert (done.status, "run this again to carry on" in done.err) == (1, True)
    event.server.cut.clear()
    assert event.bundle().status == 0
    assert event.server.log == [("sha256sum-amd64.txt", 0), (RKE2_IMAGES, 2**20 * 7 // 8)]


def test_any_damaged_file_is_caught_and_fetched_again(event):
    event.bundle()
    for entry in Bundle(event.folder).sums():
        with (event.folder / entry).open("r+b") as file:
            file.write(b"\xff")
        done = event.bundle("--check")
        assert (done.status, f"{entry} is damaged" in done.err) == (1, True)
        assert f"replaced {entry}" in event.bundle().out
    assert event.bundle("--check").status == 0


@pytest.mark.parametrize("pattern", [f"rke2/*/{RKE2_IMAGES}", "charts/*.tgz", "plugins/*"])
def test_a_file_that_is_damaged_at_its_source_is_not_kept(event, tmp_path, pattern):
    for file in (tmp_path / "origin").glob(pattern):
        file.write_bytes(file.read_bytes()[:-9])
    done = event.bundle()
    assert done.status == 1
    assert "does not match its checksum" in done.err or "arrived damaged" in done.err
    assert not list(event.folder.glob(pattern))


def test_a_version_that_does_not_exist_is_named(event):
    event.changes |= {"versions.gpuOperator": "v1.2.3", "versions.rke2": "v1.36.9+rke2r1"}
    said = event.bundle().err
    assert "has no gpu-operator v1.2.3" in said
    assert "rke2/v1.36.9+rke2r1/rke2.linux-amd64.tar.gz: Client error '404" in said


@pytest.mark.parametrize("by_digest", [False, True])
def test_containerd_imports_an_image_with_a_tag_as_rke2_needs_to_share_it(
    event, supplies, tmp_path, by_digest
):
    image = event.changes["seats.image"] = (
        f"images.invalid/team/seat@{event.digest}" if by_digest else SEAT_IMAGE
    )
    assert event.bundle().status == 0
    (store := tmp_path / "store").mkdir()
    images.fill_store(store, [event.folder / image_entry(image)], supplies.debian)
    assert [file.read_text() for file in store.rglob("built-for")] == ["amd64"]
    tagged = image.replace("@sha256:", ":sha256-")
    assert tagged.encode() in (store / "io.containerd.metadata.v1.bolt/meta.db").read_bytes()
    # One name without a tag would fail the whole archive. RKE2 names the image by this digest.
    with tarfile.open(event.folder / image_entry(image)) as archive:
        (top,) = json.load(archive.extractfile("index.json"))["manifests"]
    assert top["annotations"]["io.containerd.image.name"] == tagged
    assert (top["digest"] == event.digest) == by_digest


def test_a_chart_that_runs_the_tag_latest_is_refused(event, tmp_path, monkeypatch):
    monkeypatch.setattr(origin, "CHART_IMAGES", ["images.invalid/busybox"])
    origin.publish(tmp_path / "origin")
    done = event.bundle()
    assert (done.status, "does not run images.invalid/busybox" in done.err) == (1, True)


def test_a_stack_with_a_bundle_takes_its_charts_from_there(event):
    with pytest.raises(pulumi.RunError, match=r"lacks rke2/.*run `olympiad bundle`"):
        run_program(event.changes, preview=True)
    event.bundle()
    resources = run_program(event.changes, preview=True).resources
    (release,) = (each.inputs for each in resources if each.type.endswith(":Release"))
    assert release["chart"] == str(event.folder / "charts/gpu-operator-v26.7.0.tgz")
    assert "repositoryOpts" not in release


def test_a_private_image_is_fetched_with_its_login_and_not_without(event, tmp_path, monkeypatch):
    program = extras.registry(Console())
    (folder := tmp_path / "private").mkdir()
    with origin.serve_registry(program, folder) as address:
        origin.push(address, SEAT_IMAGE)
    with origin.serve_registry(program, folder, HTPASSWD) as address:
        image = event.changes["seats.image"] = f"{address.removeprefix('http://')}/team/seat:1"
        mirrors = event.changes["sources"]["mirrors"]
        event.changes["sources"]["mirrors"] = dict.fromkeys(["images.invalid"], mirrors["*"])
        done = event.bundle()
        assert (done.status, "UNAUTHORIZED" in done.err) == (1, True)

        event.changes["sources"]["registryUser"] = "team"
        monkeypatch.setenv("PULUMI_CONFIG_PASSPHRASE", "unused")
        monkeypatch.setattr(Workspace, "secret", lambda *_: PASSWORD)
        done = event.bundle()
    assert done.status == 0, done.err
    assert f"fetched  {image_entry(image)}" in done.out
    assert PASSWORD not in done.out + done.err
