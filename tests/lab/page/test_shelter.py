"""The chief shelters a stranded seat at the desk, and its contestant is told, in a real browser."""

from dataclasses import replace

import pytest

from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Extra, Sizes
from olympiad.marshal.hall.model.kube_objects import NODES, SEAT_PODS
from olympiad.marshal.recovery.model.marks import LOST, SINCE, TAINT
from tests.lab.page.test_floor import steward, visitor  # noqa: F401

pytestmark = pytest.mark.lab


def strand(api):
    """The seat's worker is lost, and the other worker has only an extra slice."""
    spec, sizes = record.fetch()[0].spec, Sizes({"full": "1"}, {"extra": "1"}, {}, {})
    place = replace(spec.places["seat-01"], pool="a", role="contestant")
    extra = {"a": Extra(2, 2, roles={"contestant": sizes})}
    api.deploy(replace(spec, places={"seat-01": place}, extra=extra), orders=None)
    lost = {"taints": [{"key": TAINT, "value": LOST, "effect": "NoSchedule"}]}
    for name, its in {"worker-1": lost, "worker-2": {}}.items():
        status = {"allocatable": sizes.extra}
        api.put(NODES, {"metadata": {"name": name, "labels": {}}, "spec": its, "status": status})
    pod = api.get(SEAT_PODS, "seat-01-0")
    pod["metadata"]["annotations"][SINCE] = "1"
    pod["metadata"]["labels"]["olympiad/role"] = "contestant"
    pod["spec"] |= {"nodeSelector": {}, "containers": [{"resources": {"requests": sizes.own}}]}
    api.put(SEAT_PODS, pod)


def test_the_chief_shelters_a_seat_and_its_contestant_is_told(
    seat, steward, tab, visitor, fake_api
):
    strand(fake_api)
    (chief := visitor("desk", "cho")).order("Start on an extra slice", "seat-01")
    chief.sees(chief.part("seat"), "on an extra slice")
    chief.sees(chief.part("seat"), "Back to a full place")
    assert (fake_api.orders[-1]["kind"], fake_api.orders[-1]["by"]) == ("shelter", "cho")
    chief.photograph("sheltered-at-the-desk")
    tab.sees(tab.notices, "at about 50% of its usual speed")
    tab.photograph("sheltered")

    chief.begin("Back to a full place", "seat-01")
    chief.confirm()
    chief.sees(chief.dialog, "There is no free place for this seat.")
