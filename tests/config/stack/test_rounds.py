from datetime import UTC, datetime

import pytest

from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.config.plan.credentials import Keyring
from tests.events import SECRET, event, plan, problems

DAY = {"name": "day", "duration": "5h", "start": "2027-03-01 10:00"}


def test_a_start_is_in_the_events_time_zone():
    (day,) = event({"rounds": DAY}).rounds
    assert day.starts_at("Europe/Moscow") == datetime(2027, 3, 1, 7, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rounds": DAY | {"start": datetime(2027, 3, 1)}}, "write it in quotes"),
        ({"rounds": DAY | {"start": "2027-03-01T10:00:00Z"}}, "the event's time zone"),
        ({"rounds": DAY | {"start": "2027-02-30 10:00"}}, "day"),
        ({"rounds": DAY | {"duration": "0s"}}, "rounds[0].duration: must be at least 1s"),
        ({"history.every": "10m"}, "history.every: must be at least 1s and at most 2m"),
        ({"recovery.after": "14s"}, "recovery.after: must be at least 15s"),
        ({"rounds": DAY | {"lenght": 1}}, "unknown key"),
        ({"rounds": [DAY, DAY | {"start": "2027-03-02 10:00"}]}, "two rounds are called day"),
        ({"rounds": [DAY, DAY | {"name": "b"}]}, "before the end of an earlier round"),
        (
            {"rounds": DAY | {"start": "2027-10-31 02:30"}, "event.timezone": "Europe/Berlin"},
            "clocks",
        ),
        ({"history.every": "3m"}, "history.every"),
    ],
)
def test_refused(changes, words):
    assert words in "".join(problems(changes))


@pytest.mark.parametrize(
    ("changes", "disturbed"),
    [
        ({"seats.count": 3, "seats.disk": "1Ti", "roles.jury.count": 1, "rounds": DAY}, []),
        ({"pools.a100.hosts": "w[1:3]"}, []),
        ({"seats.count": 1}, ["seat-02"]),
        ({"seats.memory": "32Gi"}, ["seat-01", "seat-02"]),
        ({"storage.nfs.path": "/srv/other"}, ["seat-01", "seat-02", "the share"]),
        ({"event.domain": "other.example.org"}, ["seat-01", "seat-02"]),
        ({"network.allow": []}, ["the destination contest-system"]),
        ({"pools.a100.hosts": "w1"}, ["the worker w2"]),
        ({"versions.rke2": "v1.37.0+rke2r1"}, ["the software"]),
        ({"versions.marshalImage": "example.org/python:3.13"}, ["the marshal"]),
    ],
)
def test_what_would_disturb_a_round(changes, disturbed):
    small = {"seats.count": 2, "pools.a100.hosts": "w[1:2]"}
    before, after = (fingerprints(plan(each), Keyring(SECRET)) for each in (small, small | changes))
    assert [name for name, was in before.items() if after.get(name) != was] == disturbed
