from tests.events import objects, own_cluster, run_program


def test_spare_workers_are_labelled_too_and_so_get_the_image(tmp_path):
    recording = run_program(own_cluster(tmp_path) | {"seats.count": 1})
    labels = [node["metadata"]["labels"] for node in objects(recording, "NodePatch").values()]
    assert labels == [{"olympiad/pool": "a100"}] * 22
    pod = objects(recording, "DaemonSet")["image-keeper"]["spec"]["template"]["spec"]
    (rule,) = pod["affinity"]["nodeAffinity"].values()
    any_pool = {"key": "olympiad/pool", "operator": "Exists"}
    assert rule == {"nodeSelectorTerms": [{"matchExpressions": [any_pool]}]}
