import pytest

from olympiad.cluster.readiness.survey import Survey
from olympiad.config.stack.values.quantities import GIB
from olympiad.marshal.recovery.model.marks import EXTRA_SLICE
from olympiad.staff.check.expected import Expected
from olympiad.staff.check.findings import Findings
from olympiad.staff.check.judge import judge
from olympiad.staff.check.observe import Observation
from olympiad.staff.check.rows import PROBES, ROWS
from olympiad.staff.check.run import Checked, decision
from olympiad.staff.check.targets import targets_of
from olympiad.staff.check.verdict import Outcome
from tests.events import plan
from tests.staff.check.fake_cuda import SLICE

STEPS = [row.name for row in ROWS if row.is_step]


def judged(changes=None, skip=(), gpu=None, **first):
    """Three sound seats but for the first's values, with the API server away."""
    planned = plan({"seats.count": 3} | (changes or {}))
    targets = {seat: targets_of(planned.event, seat, None) for seat in planned.seats}
    observations = {}
    for seat in planned.seats:
        values = dict.fromkeys(PROBES.values()) | {
            "clock": 0,
            "gpu": SLICE | {"uuid": seat.id, "seconds": 1} | (gpu or {}),
            "limits": {"cpu": 8000, "memory": 64 * GIB},
            "quota": 20 * GIB,
            "reach": list(targets[seat].allowed),
            "speed": 1,
        }
        observations[seat] = Observation(
            [*STEPS, *values], {}, values | (first if not observations else {})
        )
    findings = Findings(planned, None, observations, targets)
    return Checked({seat.id: judge(findings, seat, skip) for seat in planned.seats}, [])


def rows(checked, outcome):
    return {row for row, v in checked.verdicts["seat-01"].items() if v.outcome is outcome}


def test_what_could_not_be_checked_is_no_go_until_it_is_waived():
    assert rows(judged(), Outcome.UNCHECKED) == {"closed", "image"}
    assert decision(judged()) == "incomplete"
    waived = judged(skip={"closed", "image"})
    assert (decision(waived), rows(waived, Outcome.UNCHECKED)) == ("go", {"closed", "image"})
    assert decision(Checked({}, ["jury-01"])) == "incomplete"


def test_a_leak_fails_even_with_the_api_server_away():
    assert rows(judged(reach=["NFS", "contest-system on 443"]), Outcome.FAILED) == {"closed"}


@pytest.mark.parametrize(
    ("pool", "name", "mebibytes", "good"),
    [
        ({"model": "A100-80GB", "mig": "2g.20gb"}, "A100 MIG 1g.20gb", 19968, False),
        ({"model": "A100-80GB", "mig": "2g.20gb"}, "A100", 81050, False),
        ({"model": "A100-40GB", "mig": "1g.5gb"}, "A100 MIG 1g.5gb", 4864, True),
        ({"model": "H200", "mig": "1g.18gb"}, "H200 MIG 1g.18gb", 16384, True),
        ({"model": "A100-80GB"}, "A100", 81050, True),
        ({"model": "A100-80GB"}, "A100", 40326, False),
        ({"model": "L40S"}, "L40S", 45000, True),
        (None, "A100", 81050, False),
    ],
)
def test_the_gpu_is_the_promised_one(pool, name, mebibytes, good):
    checked = judged({"pools.a100.gpu": pool}, gpu={"name": name, "memory": mebibytes << 20})
    assert ("gpu" in rows(checked, Outcome.PASSED)) == good


def test_two_seats_on_one_slice_fail():
    assert rows(judged(gpu={"uuid": "same"}), Outcome.FAILED) == {"gpu"}


def test_a_missing_quota_fails_only_where_one_was_promised_or_others_have_one():
    assert "quota" in rows(judged({"seats.count": 1}, quota=900 * GIB), Outcome.FAILED)
    alone = {"seats.count": 1, "storage.nfs.existing": True}
    assert "quota" in rows(judged(alone, quota=900 * GIB), Outcome.UNCHECKED)
    assert "quota" in rows(judged(alone | {"seats.count": 2}, quota=900 * GIB), Outcome.FAILED)


def test_a_destination_that_cannot_be_tried_is_not_passed():
    wide = {"network.allow": {"name": "wide", "cidr": "198.51.100.0/24", "ports": 80}}
    assert "allowed" in rows(judged(wide), Outcome.UNCHECKED)


@pytest.mark.parametrize(
    ("offered", "marks", "said"),
    [(1, {}, None), (0, {}, "lacks 1 extra slice"), (1, {EXTRA_SLICE: "1g.20gb"}, "sheltered on")],
)
def test_the_row_extra_alone_tells_of_a_sheltered_seat_or_a_missing_slice(offered, marks, said):
    (seat,) = (planned := plan({"seats.count": 1})).seats
    about = {"labels": {"olympiad/seat": seat.id}, "annotations": marks}
    status = {"allocatable": {"nvidia.com/mig-1g.20gb": offered}}
    node, pod = {"metadata": {"name": "w"}, "status": status}, {"spec": {"nodeName": "w"}}
    size = (planned.on_extra(seat) if marks else seat).spec.each.model_dump(
        include={"cpu", "memory"}
    )
    gpu = SLICE | {"uuid": "u"} | ({"name": "A100 MIG 1g.20gb"} if marks else {})
    seen = {seat: Observation(["gpu", "limits"], {}, {"gpu": gpu, "limits": size})}
    hall = Survey([], [node], [pod | {"metadata": about}], [])
    others = {row.name for row in ROWS} - {"gpu", "limits", "extra"}
    found = judge(Findings(planned, hall, seen, {}, Expected(extra=True)), seat, others)
    failures = {row: str(it) for row, it in found.items() if it.outcome is Outcome.FAILED}
    assert list(failures) == ["extra"] * bool(said)
    assert (said or "") in failures.get("extra", "")
