"""The ages that the steward reports: of each home's last snapshot, and of the second copy."""

import time
from http.client import HTTPConnection

import pytest

from olympiad.marshal.hall import metrics
from olympiad.marshal.recovery import backup
from olympiad.marshal.recovery.model.requests import BackupStatus, ReadBackupStatus
from olympiad.marshal.storage import share
from olympiad.staff.backup.status import CopyStatus
from tests.marshal.served import listening


@pytest.fixture
def scrape():
    served = metrics.Metrics()

    def scrape(*facts):
        served.measure(*facts)
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}

    with listening(served.server()) as (port,):
        yield scrape


def test_what_has_never_happened_grows_old_too(scrape, monkeypatch):
    now = time.time()
    scrape(["seat-01", "seat-02", "gone"], {}, None)
    monkeypatch.setattr(time, "time", lambda: now + 1000)
    ages = scrape(["seat-01", "seat-02", "new"], {"seat-01": now + 960, "gone": now}, None)
    expected = {
        'olympiad_snapshot_age_seconds{seat="seat-01"}': 40,
        'olympiad_snapshot_age_seconds{seat="seat-02"}': 1000,
        'olympiad_snapshot_age_seconds{seat="new"}': 0,
        "olympiad_backup_age_seconds": 1000,
    }
    assert ages == pytest.approx(expected, abs=15)
    assert scrape([], {}, now + 970) == {"olympiad_backup_age_seconds": 30}


def test_the_copys_age_is_that_of_the_heartbeat_that_came_back(fake_api, tmp_path, monkeypatch):
    monkeypatch.setattr(share, "OWN", tmp_path)
    (heartbeat := backup.Heartbeat()).beat()
    assert heartbeat.status(ReadBackupStatus()) == BackupStatus(None, "")
    sent = (tmp_path / "backup/heartbeat").read_text()
    monkeypatch.setattr(time, "time", lambda: float(sent) + 50)
    for receipt in (
        f"{sent}disk full\n",
        sent[:4],
        "nonsense\n\n",
    ):  # The last two are passed over.
        (tmp_path / "backup/receipt").write_text(receipt)
        heartbeat.beat()
        assert heartbeat.status(ReadBackupStatus()) == BackupStatus(50, "disk full")


@pytest.mark.parametrize(
    ("age", "trouble", "words", "is_stale"),
    [
        (None, None, "none yet", True),
        (31, None, "31 s old", False),
        (31, "disk full", "31 s old; disk full", True),
        (600, None, "10 min old", True),
    ],
)
def test_as_status_shows_it(age, trouble, words, is_stale):
    status = CopyStatus("b", age, trouble)
    assert (status.line, status.is_stale) == (f"Second copy on b: {words}", is_stale)
