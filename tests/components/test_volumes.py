"""How the share is mounted."""

import pytest

from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.components.volumes import NFS_OPTIONS
from olympiad.config.plan.credentials import Keyring
from tests.events import SECRET, objects, plan, run_program

SMALL = {"seats.count": 1, "pools.a100.hosts": "w"}
BY_THE_KUBELET = {"storage.nfs.mounter": "kubelet"}


@pytest.fixture(scope="module")
def by_csi():
    return run_program(SMALL, preview=True)


@pytest.fixture(scope="module")
def by_the_kubelet():
    return run_program(SMALL | BY_THE_KUBELET, preview=True)


def volumes(recording, source):
    every = objects(recording, "PersistentVolume")
    return {name: each["spec"] for name, each in every.items() if source in each["spec"]}


def test_the_kubelet_mounts_the_same_folders_in_the_same_way_with_no_driver(by_csi, by_the_kubelet):
    wanted = sorted(
        (*each["csi"]["volumeAttributes"].values(), each["mountOptions"])
        for each in volumes(by_csi, "csi").values()
    )
    got = sorted(
        (each["nfs"]["server"], each["nfs"]["path"], each["mountOptions"])
        for each in volumes(by_the_kubelet, "nfs").values()
    )
    assert got == wanted
    assert ("192.0.2.20", "/srv/olympiad/homes/seat-01", NFS_OPTIONS) in got
    assert "nfs.csi" not in repr(by_the_kubelet.resources)
    assert not [each for each in by_the_kubelet.resources if "csi-driver" in each.name]


def test_another_mounter_makes_new_volumes_and_counts_as_disturbing_a_seat(by_csi, by_the_kubelet):
    assert not volumes(by_csi, "csi").keys() & volumes(by_the_kubelet, "nfs").keys()
    before, after = (fingerprints(plan(each), Keyring(SECRET)) for each in ({}, BY_THE_KUBELET))
    assert before["seat-01"] != after["seat-01"]
