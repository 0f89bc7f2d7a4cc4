import json

import pytest

from olympiad.config.stack.values.images import Reference, docker_config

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


@pytest.mark.parametrize(
    ("image", "key"),
    [("team/seat:1", "https://index.docker.io/v1/"), ("a.invalid:5000/b", "a.invalid:5000")],
)
def test_a_login_is_for_that_images_registry_alone(image, key):
    assert json.loads(docker_config(image, "a", "b")) == {"auths": {key: {"auth": "YTpi"}}}
