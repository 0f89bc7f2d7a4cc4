"""What the journal and the report say of the time that a seat ran on an extra slice."""

from olympiad.components.marshal.hall_spec import hall_spec_of
from olympiad.config.plan.credentials import Keyring
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.journal.model.timeline import Timeline
from olympiad.marshal.recovery.model.marks import EXTRA_SLICE
from olympiad.marshal.recovery.model.stints import Stints
from olympiad.staff.collect.sentences import sentence
from tests.events import SECRET, plan
from tests.marshal.fake_api import pod

SPEC, SEAT = hall_spec_of(plan({"seats.count": 2}), Keyring(SECRET)), "seat-01"
START = start_order(Round("day", 3600), 1000, lead=0)


def journal_of(*pods):
    """The entries for a seat that has these pods in turn, each seen by a new steward."""
    entries = []
    for born, is_extra, ready in pods:
        its = pod(f"{SEAT}-0", "workstation", ready, born)
        its["metadata"]["annotations"] |= {EXTRA_SLICE: "1g.20gb"} if is_extra else {}
        entries += Stints(entries).news(SPEC, {f"{SEAT}-0": its})
    return entries


def outage(since, until):
    about = {"seat": SEAT, "home": SEAT}
    return [about | {"kind": "down", "at": since}, about | {"kind": "up", "at": until}]


def test_a_stint_lasts_from_the_first_ready_pod_on_an_extra_slice_to_the_next_full_one():
    pods = (0, False, True), (1500, True, False), (1600, True, True), (1900, True, True)
    entries = journal_of(*pods, (2500, False, False), (2600, False, True))
    assert [(entry["at"], sentence(entry)) for entry in entries] == [
        (1600, "Began to run on an extra slice, 1g.20gb, at half speed"),
        (2500, "Left the extra slice, after 0:15:00 at half speed"),
    ]


def test_the_report_counts_only_the_time_in_which_the_contestant_could_work_there():
    pause = [{"kind": "pause", "at": 2000}, {"kind": "resume", "at": 2100}]
    stint = journal_of((1600, True, True), (2500, False, True))
    line = Timeline([START, *outage(1400, 1600), *outage(1800, 1850), *pause, *stint], "day", 9000)
    paused = line.of(SEAT).deadline - 4600
    assert paused >= 100
    assert (line.of(SEAT).had_slowed, line.of(SEAT).slowed_to) == (900 - 50 - paused, "half speed")
    assert not line.of("seat-02").slowed


def test_a_stint_that_began_before_the_round_and_never_ended_is_the_whole_round():
    line = Timeline([*journal_of((500, True, True)), START], "day", 9000, SEAT)
    assert line.had_slowed == line.had == 3600
