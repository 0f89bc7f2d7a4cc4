from tests.events import objects, run_program


def test_spare_workers_are_labelled_too_and_so_get_the_image():
    recording = run_program({"seats.count": 1}, preview=True)
    labels = [node["metadata"]["labels"] for node in objects(recording, "NodePatch").values()]
    assert labels == [{"olympiad/pool": "a100"}] * 22
    pod = objects(recording, "DaemonSet")["image-keeper"]["spec"]["template"]["spec"]
    (rule,) = pod["affinity"]["nodeAffinity"].values()
    any_pool = {"key": "olympiad/pool", "operator": "Exists"}
    assert rule == {"nodeSelectorTerms": [{"matchExpressions": [any_pool]}]}
