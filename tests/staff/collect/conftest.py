import pytest

from olympiad.cli.afterwards import evidence
from olympiad.cluster import marshal
from olympiad.marshal.storage import share
from olympiad.staff.collect import fetch
from tests.marshal.conftest import fake_api  # noqa: F401
from tests.staff.collect.hall import Hall


@pytest.fixture
def hall(fake_api, tmp_path, monkeypatch):
    """Three seats, for which the commands run the real steward's commands in this process."""
    monkeypatch.setattr(share, "HOMES", tmp_path / "share/homes")
    monkeypatch.setattr(share, "OWN", tmp_path / "share/marshal")
    monkeypatch.setattr(share, "JOURNAL", tmp_path / "share/marshal/journal.jsonl")
    hall = Hall(fake_api)
    for name in ("ask_steward", "give", "clock_of"):
        monkeypatch.setattr(marshal, name, getattr(hall, name))
    monkeypatch.setattr(fetch, "download", hall.download)
    monkeypatch.setattr(evidence, "chosen_cluster", lambda *_: (hall.plan, None))
    monkeypatch.setattr(evidence, "chosen_people", lambda *_: hall.people)
    monkeypatch.setattr(evidence, "chosen_workspace", lambda *_: hall)
    (desk := tmp_path / "desk").mkdir()
    monkeypatch.chdir(desk)
    return hall
