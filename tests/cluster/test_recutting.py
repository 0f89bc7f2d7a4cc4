"""A change of layout on a hall that is up, against a stand-in for NVIDIA's MIG manager.

As in mig-parted 0.15, the stand-in acts when the label changes or its pod starts, and stops no pod.
"""

import asyncio
import json
import time
from dataclasses import replace

import pytest

from olympiad.cluster import recutting
from olympiad.cluster.kube import Access
from olympiad.cluster.readiness.workers import ANY_TAINT, LAYOUT, LAYOUT_STATE
from olympiad.components.charts import gpu_operator
from olympiad.components.marshal.hall_spec import fingerprints, hall_spec_of
from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.program.cards import survey_cards
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.kube_objects import NODES, SEAT_PODS
from olympiad.marshal.recovery.model.marks import TAINT
from tests.events import SECRET, own_cluster, plan
from tests.marshal.conftest import fake_api  # noqa: F401

GPU_PODS = "/api/v1/namespaces/gpu-operator/pods"
OPERANDS = "/apis/apps/v1/namespaces/gpu-operator/daemonsets"
SMALL = {"pools.a100.hosts": ["w1", "w2"], "seats.count": 2}
BEFORE, AFTER = SMALL | {"pools.a100.gpu.extra": None}, SMALL
OLD, NEW = "3x2g.20gb", "3x2g.20gb-1x1g.20gb"
WHOLE = BEFORE | {"pools.a100.gpu.mig": None}
OFFERS = {it.layout: it.offers for it in (plan(c).event.pools["a100"].gpu for c in (AFTER, WHOLE))}
RUNNING = [start_order(Round("day", 3600), time.time(), lead=0)]


class Hall:
    """Two workers with a seat each. Every look at it lets the MIG managers act."""

    def __init__(self, api, access):
        self.api, self.access, self.failures, self.harmed = api, access, 0, []
        self._applied = {}
        api.deploy(hall_spec_of(plan(BEFORE), Keyring(SECRET)))
        for name in ("w1", "w2"):
            labels = {LAYOUT: OLD, LAYOUT_STATE: "success"}
            status = {"conditions": [{"type": "Ready", "status": "True"}]}
            status["allocatable"] = {"nvidia.com/mig-2g.20gb": "3"}
            api.put(
                NODES, {"metadata": {"name": name, "labels": labels}, "spec": {}, "status": status}
            )
            self.pod(SEAT_PODS, f"seat-{name}", name, {"nvidia.com/mig-2g.20gb": "1"})
            self.pod(SEAT_PODS, f"no-gpu-{name}", name, {"cpu": "1"})
            self.start_manager(name)
            self._applied[name] = OLD

    def pod(self, where, name, worker, limits, labels=(), **spec):
        about = {"name": name, "namespace": where.split("/")[4], "labels": dict(labels)}
        about["ownerReferences"] = [{"kind": "DaemonSet"}] * (where == GPU_PODS)
        spec |= {"nodeName": worker, "containers": [{"name": "c", "resources": {"limits": limits}}]}
        self.api.put(where, {"metadata": about, "spec": spec, "status": {"phase": "Running"}})

    def start_manager(self, worker, tolerations=(ANY_TAINT,)):
        labels = {"app": "nvidia-mig-manager"}
        self.pod(GPU_PODS, f"manager-{worker}", worker, {}, labels, tolerations=list(tolerations))
        self._applied.pop(worker, None)

    def change(self, worker, **parts):
        self.api.put(NODES, self.api.get(NODES, worker) | parts)

    def act(self):
        for node in self.api.items(NODES):
            name, labels = node["metadata"]["name"], node["metadata"]["labels"]
            if not self.api.get(GPU_PODS, f"manager-{name}"):
                self.start_manager(name)
            if self._applied.get(name) == labels[LAYOUT] or labels[LAYOUT] not in OFFERS:
                continue
            self._applied[name] = labels[LAYOUT]
            if self.api.get(SEAT_PODS, f"seat-{name}") or not node["spec"].get("unschedulable"):
                self.harmed.append(name)
            self.failures -= 1
            labels[LAYOUT_STATE] = "failed" if self.failures >= 0 else "success"
            node["status"]["allocatable"] = {} if self.failures >= 0 else OFFERS[labels[LAYOUT]]
            self.api.put(NODES, node)

    def survey(self, changes=AFTER):
        wanted = plan(changes)
        return asyncio.run(
            survey_cards(self.access, wanted.event, fingerprints(wanted, Keyring(SECRET)))
        )

    def up(self, changes=AFTER, seconds=20):
        work = replace(self.survey(changes).work, driver="")
        asyncio.run(recutting.carry_out(self.access, work, seconds, print, print))

    def seen(self):
        """Each worker's layout, and whether it is cordoned."""
        nodes = self.api.items(NODES)
        return [
            (n["metadata"]["labels"][LAYOUT], bool(n["spec"].get("unschedulable"))) for n in nodes
        ]


@pytest.fixture
def hall(fake_api, tmp_path, monkeypatch):
    own_cluster(tmp_path)
    kubeconfig = (tmp_path / "kubeconfig").read_text().replace("https://127.0.0.1:1", fake_api.url)
    hall, look = Hall(fake_api, Access.from_text(kubeconfig)), recutting.look

    def after_the_managers(access):
        hall.act()
        return look(access)

    monkeypatch.setattr(recutting, "look", after_the_managers)
    monkeypatch.setattr(recutting, "POLL_SECONDS", 0)
    return hall


@pytest.mark.parametrize(("changes", "layout"), [(AFTER, NEW), (WHOLE, "all-disabled")])
def test_a_card_is_cut_only_once_its_worker_is_closed_and_its_seats_are_gone(hall, changes, layout):
    hall.change("w2", spec={"unschedulable": True})  # The organiser's own doing.
    assert "w1, w2 will be cut anew" in hall.survey(changes).warnings[0]
    hall.up(changes)
    assert (hall.seen(), hall.harmed) == ([(layout, False), (layout, True)], [])
    assert [pod["metadata"]["name"] for pod in hall.api.items(SEAT_PODS)] == [
        "no-gpu-w1",
        "no-gpu-w2",
    ]
    assert not hall.survey(changes).work


def test_a_hall_that_sets_no_new_key_is_left_alone(hall):
    cards = hall.survey(BEFORE)
    assert (bool(cards.work), cards.warnings) == (False, [])


def test_a_manager_that_fails_is_restarted_once(hall):
    hall.failures = 2  # As when the chart's new layouts have not reached either pod.
    hall.up()
    assert hall.seen() == [(NEW, False)] * 2


def test_a_worker_that_cannot_be_cut_stays_closed_until_it_is_mended_or_evacuated(hall):
    hall.failures = 99
    with pytest.raises(OlympiadError, match="w1, w2: unable to cut its cards"):
        hall.up()
    assert hall.seen() == [(NEW, True)] * 2
    hall.change("w2", spec={"unschedulable": True, "taints": [{"key": TAINT, "value": "off"}]})
    hall.failures = 0
    hall.up()
    assert hall.seen() == [(NEW, False)] * 2


@pytest.mark.parametrize(("changes", "layout"), [(AFTER, NEW), (BEFORE, OLD)])
def test_a_deployment_that_stopped_half_way_can_be_finished_or_taken_back(hall, changes, layout):
    with pytest.raises(OlympiadError, match="stopping its seats"):
        hall.up(seconds=0)
    hall.up(changes)
    assert (hall.seen(), hall.harmed) == ([(layout, False)] * 2, [])


def test_a_worker_that_was_down_keeps_its_layout_until_no_round_is_running(hall):
    status = hall.api.get(NODES, "w2")["status"]
    hall.change("w2", status={"conditions": [{"type": "Ready", "status": "Unknown"}]})
    hall.up()
    assert hall.seen() == [(NEW, False), (OLD, False)]
    hall.change("w2", status=status)
    hall.api.deploy(spec := hall_spec_of(plan(AFTER), Keyring(SECRET)), RUNNING)
    cards = hall.survey()
    assert not cards.work
    assert "w2 keep their old layout" in cards.warnings[0]
    hall.api.deploy(replace(spec, rounds=(Round("next", 60, time.time() + 600),)))
    assert not hall.survey().work
    hall.api.deploy(spec)
    assert list(hall.survey().work.recut) == ["w2"]


def test_no_seat_is_stopped_in_a_round_that_began_after_the_guard_had_looked(hall):
    work = replace(hall.survey().work, driver="")
    hall.api.deploy(hall_spec_of(plan(BEFORE), Keyring(SECRET)), RUNNING)
    with pytest.raises(OlympiadError, match=r"w1, w2: not cut anew.*a round has begun"):
        asyncio.run(recutting.carry_out(hall.access, work, 20, print, print))
    assert (hall.seen(), len(hall.api.items(SEAT_PODS))) == ([(OLD, False)] * 2, 4)
    hall.up()  # As with --override, when the guard has seen the round.
    assert (hall.seen(), hall.harmed) == ([(NEW, False)] * 2, [])


@pytest.mark.parametrize(
    ("orders", "starts_in", "held"), [([], 86400, False), (RUNNING, 86400, True), ([], 600, True)]
)
def test_the_operators_new_tolerations_wait_for_a_round(hall, orders, starts_in, held):
    spec = hall_spec_of(plan(BEFORE), Keyring(SECRET))
    hall.api.deploy(replace(spec, rounds=(Round("next", 60, time.time() + starts_in),)), orders)
    own = {"tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}]}
    about = {"name": "nvidia-driver-daemonset"}
    hall.api.put(OPERANDS, {"metadata": about, "spec": {"template": {"spec": own}}})
    cards = hall.survey(BEFORE)
    assert (cards.tolerant, cards.work.restarts_operator) == (not held, not held)
    values = gpu_operator.values(plan(BEFORE).event, tolerant=cards.tolerant)
    assert ('"100%"' in json.dumps(values.get("daemonsets"))) == (not held)


def test_a_deployment_does_not_end_before_the_operator_has_replaced_its_pods(hall):
    hall.start_manager("w1", tolerations=())
    work = recutting.CardWork({}, restarts_operator=True)
    with pytest.raises(OlympiadError, match="w1: restarting the GPU Operator's pods"):
        asyncio.run(recutting.carry_out(hall.access, work, 0, print, print))
    hall.start_manager("w1")
    asyncio.run(recutting.carry_out(hall.access, work, 0, print, print))
