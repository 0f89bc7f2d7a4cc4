"""Each promise about storage, with the seats and the steward on different NFS clients."""

import pytest

from tests.lab.storage.clients import HALL
from tests.lab.storage.share import AS_SEAT

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots an emulated machine")]

EITHER_MOUNT = pytest.mark.parametrize("client", ["share", "other"], ids=["4.2", "4.1"])


@pytest.fixture(autouse=True)
def _empty(clients):
    clients.empty()


@EITHER_MOUNT
def test_a_file_overwritten_in_the_last_second_is_frozen_as_it_was_saved(clients, client):
    assert clients.play("overwritten_in_place", client) == {
        "stale": True,
        "files": {"answer": "NEW"},
    }


@pytest.mark.parametrize("at_a_deadline", [True, False], ids=["deadline", "reset"])
def test_every_kind_of_last_second_change_is_kept(clients, at_a_deadline):
    files = dict.fromkeys(["new", "out/overwritten", "out/replaced"], "NEW")
    assert clients.play("last_second", at_a_deadline) == {"files": files, "said": {}}


def test_nothing_that_comes_after_the_deadline_counts(clients):
    assert clients.play("after_the_deadline") == {
        "files": dict.fromkeys(["changed", "deleted", "other/answer"], "in time"),
        "aside": {"changed": "too late", "out/answer": "in time"},
    }


@EITHER_MOUNT
def test_a_cut_is_exact_and_over_nfs_4_2_takes_no_room(clients, client):
    cut = clients.play("cut_of_a_model", client)
    assert cut == {"is_whole": True, "took": 0 if client == "share" else 32 * 2**20}


def test_a_seat_sees_a_restored_file_and_an_emptied_home_at_once(clients):
    assert clients.play("restored_and_cleared") == [["a"], {"a": "work", "copy": "work"}, []]


def test_a_restore_past_the_quota_fails_and_leaves_no_half(clients):
    why, left = clients.play("restored_past_the_quota")
    assert ("space" in why or "quota" in why, left) == (True, ["model"])


def test_tasks_corrected_a_moment_before_the_start_reach_a_seat_that_looked_early(clients):
    assert clients.play("released") == [True, True, True, "right"]


def test_a_hand_in_is_what_was_saved_a_moment_before_and_any_worker_can_read_it(clients):
    kept = {"hand-in-1/a.py": "OLD", "hand-in-2/a.py": "NEW", "hand-in-2/b.py": "NEW"}
    assert clients.play("handed_in") == kept


def test_a_steward_that_comes_back_to_a_worker_sees_what_was_done_meanwhile(clients):
    assert clients.play("moved_and_back") == {
        "before": [False, False, None],
        "after": [True, True, {"a": "work"}],
        "journal": ["first", "1", "2", "3"],
    }


def test_two_stewards_on_two_workers_never_hold_the_share_together(clients):
    assert clients.play("locked") == [True, False, True]


def test_a_dead_worker_that_had_read_a_file_holds_up_no_save_of_it(clients):
    """With a delegation, the save would wait for the dead worker's lease: 90 s."""

    def is_delegated(name):
        file, read = f"{HALL}/homes/seat-01/{name}", f"{AS_SEAT} cat /other/homes/seat-01/{name}"
        locks = clients.machine.run(f"""
            echo old >{file}; chown 1000 {file}; {read}; sleep 1; {read}
            grep ":$(stat -c %i {file}) " /proc/locks || true
        """)
        return "DELEG" in locks

    assert not is_delegated("a")
    clients.machine.run(f"""
        ip link set other down; trap 'ip link set other up' EXIT
        timeout -s KILL 45 {AS_SEAT} sh -c 'echo new >/seats/homes/seat-01/a'
    """)
    assert clients.machine.run(f"{AS_SEAT} cat /other/homes/seat-01/a") == "new"

    clients.machine.run("sysctl -w fs.leases-enable=1")  # As a server is until it is set up.
    by_default = is_delegated("b")
    clients.machine.run("sysctl -p /etc/sysctl.d/90-olympiad-nfs.conf")
    assert by_default
