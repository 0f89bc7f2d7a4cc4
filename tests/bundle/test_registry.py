import httpx2
import pytest
from rich.progress import Progress

from olympiad.bundle.download import Downloader
from olympiad.bundle.registry import Reference, pull
from olympiad.errors import OlympiadError

DIGEST = "sha256:" + "0" * 64


@pytest.mark.parametrize(
    ("written", "full"),
    [
        ("python", "docker.io/library/python:latest"),
        ("python:3.13", "docker.io/library/python:3.13"),
        ("jupyter/base:1", "docker.io/jupyter/base:1"),
        ("localhost:5000/a/b", "localhost:5000/a/b:latest"),
        (f"quay.io/a/b:1@{DIGEST}", f"quay.io/a/b@{DIGEST}"),
    ],
)
def test_names_are_completed_as_the_kubelet_does(written, full):
    assert str(Reference.parse(written)) == full


def pull_from(answer, image, tmp_path):
    with httpx2.Client(transport=httpx2.MockTransport(answer)) as http:
        pull(Downloader(http, Progress(disable=True)), image, tmp_path / "image.tar", {})


def manifest(**body):
    kind = {"Content-Type": "application/vnd.oci.image.manifest.v1+json"}
    return httpx2.Response(200, headers=kind, json=body)


def test_a_token_is_fetched_when_the_registry_asks_for_one(tmp_path):
    asked = []

    def answer(request):
        asked.append((str(request.url), request.headers.get("Authorization")))
        if request.url.host == "auth.invalid":
            return httpx2.Response(200, json={"token": "granted"})
        if "Authorization" in request.headers:
            return httpx2.Response(404)
        challenge = 'Bearer realm="https://auth.invalid/token",scope="pull"'
        return httpx2.Response(401, headers={"WWW-Authenticate": challenge})

    with pytest.raises(OlympiadError, match="404"):
        pull_from(answer, "images.invalid/seat:1", tmp_path)
    wanted = "https://images.invalid/v2/seat/manifests/1"
    assert asked == [
        (wanted, None),
        ("https://auth.invalid/token?scope=pull", None),
        (wanted, "Bearer granted"),
    ]


def test_a_manifest_must_match_the_digest_asked_for(tmp_path):
    with pytest.raises(OlympiadError, match="not the manifest that was asked for"):
        pull_from(lambda _: manifest(), f"images.invalid/seat@{DIGEST}", tmp_path)


def test_a_layers_name_cannot_lead_out_of_the_bundle(tmp_path):
    crooked = manifest(config={"digest": "sha256:../../../x"}, layers=[])
    with pytest.raises(OlympiadError, match="no SHA-256"):
        pull_from(lambda _: crooked, "images.invalid/seat:1", tmp_path)
