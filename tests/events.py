"""The reference event, and variations on it."""

import json
import runpy
from copy import deepcopy
from importlib.resources import files
from pathlib import Path

import pulumi
import pytest
from ruamel.yaml import YAML

from olympiad.config.plan.seat_plan import make_plan
from olympiad.config.stack.load import load_event
from olympiad.deploy.program.recording import record
from olympiad.errors import InvalidEvent
from olympiad.lab.authority import issue

PROGRAM = Path(str(files("olympiad") / "program/__main__.py")).resolve()
CHECKOUT = PROGRAM.parent
EXAMPLE = CHECKOUT / "examples/contest-server"
VENUE_FILE = CHECKOUT / "Pulumi.venue.yaml"
SECRET = "correct horse battery staple"

_VENUE = YAML(typ="safe").load(VENUE_FILE)["config"]


def venue(changes=None):
    """The venue's config with some dotted keys changed. None removes one."""
    config = deepcopy(_VENUE)
    for key, value in (changes or {}).items():
        *parents, last = f"olympiad:{key}".split(".")
        group = config
        for parent in parents:
            group = group.setdefault(parent, {})
        if value is None:
            group.pop(last, None)
        else:
            group[last] = deepcopy(value)
    return config


def event(changes=None):
    return load_event(venue(changes), Path())


def plan(changes=None):
    return make_plan(event(changes))


def problems(changes):
    with pytest.raises(InvalidEvent) as refusal:
        event(changes)
    return [str(problem) for problem in refusal.value.problems]


def own_cluster(folder):
    """The changes that put the venue on a cluster that exists, with the files that they name."""
    issue(folder, "hall.example.org")
    kubeconfig = {
        "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": "u", "user": {"token": "the-admin-token"}}],
        "contexts": [{"name": "hall", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "hall",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    return {
        "cluster": {"kubeconfig": str(folder / "kubeconfig")},
        "storage": {"hostPath": {"path": "/srv/olympiad", "shared": True}},
        "tls": {"certificate": str(folder / "tls.pem"), "key": str(folder / "tls.key")},
    }


def run_program(
    changes, *, secret=SECRET, encrypted=True, preview=False, main=PROGRAM, secrets=None
):
    """The real __main__.py, under Pulumi's mocks."""
    config = {key: json.dumps(value) for key, value in venue(changes).items()}
    config |= {"olympiad:secret": secret} if secret else {}

    config |= (more := {f"olympiad:{name}": text for name, text in (secrets or {}).items()})

    def program():
        pulumi.runtime.set_all_config(config, ["olympiad:secret", *more] if encrypted else [])
        runpy.run_path(str(main), run_name="__main__")

    return record(program, preview=preview)


def objects(recording, kind):
    """What the program asks Kubernetes for, by name."""
    return {
        resource.inputs["metadata"]["name"]: resource.inputs
        for resource in recording.resources
        if resource.type.startswith("kubernetes:") and resource.type.endswith(f":{kind}")
    }
