import pytest

from olympiad.cluster.kube import Access
from olympiad.cluster.nodes import match_nodes
from olympiad.errors import BadInput
from tests.events import own_cluster


@pytest.mark.parametrize("text", ["", "a sentence", "token: [hush", "clusters: 3", "a: b"])
def test_a_file_that_is_no_kubeconfig(tmp_path, text):
    (tmp_path / "config").write_text(text)
    with pytest.raises(BadInput, match=r"is not a kubeconfig$"):
        Access.from_file(tmp_path / "config")


def test_a_context_that_is_not_there(tmp_path):
    own_cluster(tmp_path)
    assert Access.from_file(tmp_path / "kubeconfig", "hall").config.context_name == "hall"
    with pytest.raises(BadInput, match="must be one of hall"):
        Access.from_file(tmp_path / "kubeconfig", "other")


NODES = [
    {"metadata": {"name": f"gpu-{n}"}, "status": {"addresses": [{"address": f"192.0.2.{n}"}]}}
    for n in (1, 2)
]


def test_a_host_is_a_nodes_name_or_address():
    assert match_nodes(["gpu-1", "192.0.2.2"], NODES) == {"gpu-1": "gpu-1", "192.0.2.2": "gpu-2"}


def test_one_node_under_two_names_is_not_two_workers():
    with pytest.raises(BadInput, match="are the same node, gpu-1"):
        match_nodes(["gpu-1", "192.0.2.1"], NODES)
