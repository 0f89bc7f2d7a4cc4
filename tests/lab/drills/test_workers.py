"""Workers that are cut off, evacuated and killed. Contestants come in through worker-1."""

import time
from datetime import datetime

import pytest

from olympiad.lab import faults
from tests.lab.drills import places
from tests.lab.drills.places import CONTESTANTS, arrange, contestants, is_fenced, states
from tests.lab.drills.rebuilding import replace_the_cluster
from tests.lab.drills.working import going_on, undisturbed, working
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("the drills wait out real timeouts")]

TICKER = """
import threading, time
def tick():
    while True:
        print(time.time(), file=open('ticks', 'a'), flush=True); time.sleep(0.05)
threading.Thread(target=tick, daemon=True).start()
"""


def put_the_steward_on(hall, worker):
    with places.steering_to(hall, worker):
        hall.lab.kubectl("delete", "pod", "-n", "olympiad-system", *hall.system("steward"))
        hall.await_marshal()


def last_tick(hall, seat):
    return float((hall.home(seat) / "ticks").read_text().split()[-1])


def test_a_worker_that_is_cut_off_stops_writing_before_its_seats_move_and_for_good(hall):
    arrange(hall, {"worker-2": 1})
    victims, others = contestants(hall, "worker-2")
    put_the_steward_on(hall, "worker-2")
    with undisturbed(hall, others), working(hall, victims) as people:
        people[victims[0]].cell(TICKER)
        with faults.unplugged(hall.lab, "worker-2"):
            cut = time.time()
            places.await_rescue(hall, victims, "worker-2")
            eventually(lambda: all(hall.journal("proposal", s, cut) for s in victims), seconds=240)
        eventually(lambda: not is_fenced(hall, "worker-2"))
        eventually(lambda: places.all_are_ready(hall))
        born = datetime.fromisoformat(hall.pod(victims[0])["metadata"]["creationTimestamp"])
        assert cut < last_tick(hall, victims[0]) < born.timestamp()
        for seat, person in people.items():  # The same address, login and home.
            assert person.send("GET", f"/files/{person.file}").text
            assert any(cut - 11 < each["at"] <= cut for each in hall.journal("down", seat))
    assert [each["worker"] for each in hall.journal("worker lost", since=cut)] == ["worker-2"]
    eventually(lambda: hall.journal("worker back", since=cut))


def test_extra_time_is_proposed_until_it_is_given(hall):
    def proposals():
        return hall.json("round", "status")["proposed"]

    began = time.time()
    hall.delete_pod(victim := CONTESTANTS[0])
    (proposal,) = eventually(lambda: hall.journal("proposal", victim, since=began))
    proposed = proposals()
    assert proposed[victim] == proposal["seconds"]
    for seat, seconds in proposed.items():
        grant = f"seat extend {seat} {seconds // 60}m --reason outage"
        assert grant in hall.olympiad("round", "status")
        hall.olympiad(*grant.split())
    eventually(lambda: proposals() == {})


def test_an_evacuation_preempts_the_jury_and_then_names_who_is_stranded(hall):
    assert "no worker worker-9; it has 10.40.0.11" in hall.olympiad(
        "node", "evacuate", "worker-9", status=2
    )
    arrange(hall, {"worker-1": 2, "worker-3": 1})
    hall.lab.kubectl("cordon", "worker-1")  # This leaves the three places of worker-2.
    victims, others = contestants(hall, "worker-3")
    with undisturbed(hall, others), working(hall, victims):
        told = hall.json("node", "evacuate", "10.40.0.13", "--reason", "GPU errors", status=None)
    hall.lab.kubectl("uncordon", "worker-1")
    print(told)
    assert [told["moved"][seat] for seat in victims] == ["worker-2"] * len(victims)
    assert all("jury" in seat for seat in told["stranded"] + told["displaced"])

    # Five contestants, and three places.
    before, (victims, others) = hall.processes(), contestants(hall, "worker-2")
    with undisturbed(hall, others):
        said = hall.olympiad("node", "evacuate", "worker-2", status=1)
    staying = contestants(hall, "worker-2")[0]
    assert len(staying) == 2
    assert all(seat in said.partition("Stranded")[2].partition("\n")[0] for seat in staying)
    assert "add a worker" in said
    assert all(hall.processes()[f"{seat}-0"] == before[f"{seat}-0"] for seat in staying)
    for worker in ("worker-2", "worker-3"):
        hall.olympiad("node", "admit", worker)
        assert not is_fenced(hall, worker)


@pytest.mark.release
def test_with_no_spare_a_cut_off_seat_is_stranded_and_goes_on_with_its_kernel(hall):
    arrange(hall, {"worker-1": 3, "worker-2": 1})
    hall.lab.kubectl("cordon", "worker-3")
    victims, others = contestants(hall, "worker-2")
    with undisturbed(hall, others), working(hall, victims, dogged=True) as people:
        people[victims[0]].cell(TICKER)
        with faults.unplugged(hall.lab, "worker-2"):
            cut = time.time()
            places.await_stranding(hall, victims)
            assert "For a stranded seat, you can" in hall.olympiad("status")
            back = time.time()
            assert cut - 2 < last_tick(hall, victims[0]) < back - 5
        assert all(going_on(people).values())
        for seat in victims:
            eventually(lambda seat=seat: any(e["at"] > back for e in hall.journal("up", seat)))
            assert cut - 11 < hall.journal("down", seat)[-1]["at"] <= cut
    hall.lab.kubectl("uncordon", "worker-3")
    eventually(lambda: not is_fenced(hall, "worker-2"))
    eventually(lambda: places.all_are_ready(hall))


@pytest.mark.release
def test_a_dead_workers_seats_come_up_as_soon_as_there_is_room(hall):
    arrange(hall, {"worker-1": 3, "worker-2": 1})
    victims, others = contestants(hall, "worker-2")
    while (
        hall.get("pods", "olympiad-system")[hall.system("gate")[0]]["spec"]["nodeName"]
        != "worker-2"
    ):
        hall.lab.kubectl("delete", "pod", "-n", "olympiad-system", *hall.system("gate"))
        hall.await_marshal()  # Until that is the gate that commands try first.
    with undisturbed(hall, others), working(hall, victims) as people:
        hall.lab.kubectl("cordon", "worker-3")
        faults.power_off(hall.lab, "worker-2")
        hall.olympiad("round", "extend", "1m")  # Kubernetes still takes the dead gate to be up.
        places.await_stranding(hall, victims)
        hall.lab.kubectl("uncordon", "worker-3")
        places.await_rescue(hall, victims, "worker-2")
        for person in people.values():
            assert person.send("GET", f"/files/{person.file}").text
    jury = [state for seat, (state, _) in states(hall).items() if "jury" in seat]
    assert jury.count("ready") < len(jury) == 2
    assert hall.json("node", "evacuate", "worker-2", "--off", status=None)["moved"] == {}
    assert hall.json("up", "--yes")["changes"] == {}


@pytest.mark.release
def test_a_rebuilt_hall_has_the_same_passwords_certificate_homes_and_clock(hall, supplies):
    """Every worker is lost, and the servers too."""

    def lasting():
        return hall.passwords, hall.urls, hall.get("secrets")["wildcard"]["data"]

    before, deadline = lasting(), hall.json("round", "status")["round"]["deadline"]
    with working(hall, CONTESTANTS) as people:
        replace_the_cluster(hall, supplies)
    hall.deploy("--afresh")
    assert lasting() == before
    clock = hall.json("round", "status")
    assert clock["round"]["left"] == pytest.approx(deadline - clock["blackout"]["since"])
    hall.olympiad("round", "resume")
    for seat, person in people.items():
        with hall.contestant(seat) as visit:
            assert int(visit.request("GET", f"/files/{person.file}").text) >= person.saved


@pytest.mark.release
def test_down_does_not_wait_for_a_dead_worker(hall):
    arrange(hall, {"worker-2": 1})
    faults.power_off(hall.lab, "worker-2")
    hall.olympiad("down", "--yes", "--force")
    assert not [name for name in hall.get("namespaces") if name.startswith("olympiad")]
