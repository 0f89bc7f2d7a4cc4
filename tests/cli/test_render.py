import json

import pytest
import yaml

from olympiad.deploy.program.render import _yaml
from tests.events import own_cluster, venue


@pytest.fixture
def render(olympiad, tmp_path):
    def run(seats, to=tmp_path / "out"):
        config = venue(own_cluster(tmp_path) | {"seats.count": seats})
        (tmp_path / "kubeconfig").unlink()  # No cluster is needed.
        (tmp_path / "Pulumi.x.yaml").write_text(json.dumps({"config": config}))
        return olympiad("render", to, "--cwd", tmp_path)

    return run


def test_manifests_are_written_with_secrets_redacted(render, tmp_path):
    assert render(2).status == 0
    files = sorted((tmp_path / "out/manifests").iterdir())
    objects = [item for file in files for item in yaml.safe_load_all(file.read_text())]
    assert sum(item["kind"] == "StatefulSet" for item in objects) == 2
    secrets = [item["stringData"] for item in objects if item["kind"] == "Secret"]
    assert len(secrets) == 5
    assert {value for secret in secrets for value in secret.values()} == {"(redacted)"}


def test_a_second_rendering_removes_its_own_leftovers_and_nothing_else(render, tmp_path):
    render(2)
    (tmp_path / "out/manifests/notes.yaml").write_text("mine")
    render(1)
    names = {file.stem for file in (tmp_path / "out/manifests").iterdir()}
    assert {"notes", "seat-01"} <= names
    assert "seat-02" not in names


def test_a_file_of_the_users_is_not_overwritten(render, tmp_path):
    mine = tmp_path / "out/manifests/hall.yaml"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert render(1).status == 2
    assert mine.read_text() == "mine"


def test_a_folder_that_cannot_be_made(render, tmp_path):
    done = render(1, to=tmp_path / "ca.pem")
    assert (done.status, "cannot write to" in done.err) == (2, True)


def test_the_venue_has_charts_and_hosts_too_with_no_token(olympiad, tmp_path):
    (tmp_path / "Pulumi.x.yaml").write_text(json.dumps({"config": venue({"seats.count": 1})}))
    assert olympiad("render", tmp_path, "-C", tmp_path).status == 0
    charts = sorted(path.stem for path in (tmp_path / "charts").iterdir())
    assert charts == ["cert-manager", "csi-driver-nfs", "gpu-operator", "kube-prometheus-stack"]
    assert len(list((tmp_path / "hosts").iterdir())) == 24
    server = tmp_path / "hosts/192.0.2.10"
    config = yaml.safe_load((server / "etc/rancher/rke2/config.yaml").read_text())
    assert config["token"] == config["agent-token"] == "(redacted)"
    assert "token: (redacted)" in (server / "join.sh").read_text()
    assert "'tcp 10250'" in (server / "firewall.sh").read_text()
    assert (tmp_path / "hosts/192.0.2.20/nfs.sh").exists()
    assert "PRIVATE KEY" not in (tmp_path / "manifests/hall-certificate.yaml").read_text()


@pytest.mark.parametrize("text", ["no", "y", "N", "1e3", "0o7", "010", "1:30", "~", ""])
def test_text_that_kubernetes_would_take_for_something_else_is_quoted(text):
    assert _yaml({"a": text}) == f"---\na: '{text}'\n"
