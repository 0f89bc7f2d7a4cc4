from unittest import mock
from urllib.error import HTTPError

import pytest

from olympiad.marshal.journal import journal_queue
from olympiad.marshal.storage import disk


def test_an_entry_waits_on_the_disk_for_the_api_server(fake_api):
    fake_api.failing = 500
    journal_queue.submit_stored("tasks", round="final")
    fake_api.failing = None
    for _ in range(2):
        journal_queue.send_what_waits()
    assert [entry["round"] for entry in fake_api.entries] == ["final"]
    assert not list(journal_queue.SCRATCH.iterdir())


def test_with_no_disk_it_goes_straight_there_or_the_caller_is_told(fake_api, monkeypatch):
    monkeypatch.setattr(disk, "write_whole", mock.Mock(side_effect=OSError("the disk is full")))
    journal_queue.submit_stored("tasks")
    assert len(fake_api.entries) == 1
    fake_api.failing = 500
    with pytest.raises(HTTPError):
        journal_queue.submit_stored("tasks")
