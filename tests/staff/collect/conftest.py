import pytest

from olympiad.cli.event_folder import EventFolder
from olympiad.cluster import marshal, orders
from olympiad.marshal.storage import share
from tests.marshal.conftest import fake_api  # noqa: F401
from tests.staff.collect.hall import Hall


@pytest.fixture
def hall(fake_api, marshal_api, tmp_path, monkeypatch):
    """Three seats, whose requests the real handlers answer in this process."""
    monkeypatch.setattr(share, "HOMES", tmp_path / "share/homes")
    monkeypatch.setattr(share, "OWN", tmp_path / "share/marshal")
    monkeypatch.setattr(share, "JOURNAL", tmp_path / "share/marshal/journal.jsonl")
    hall = Hall(fake_api)
    for name in ("serving_pods", "clock_of"):
        monkeypatch.setattr(marshal, name, getattr(hall, name))
    monkeypatch.setattr(orders, "give_order", hall.give_order)
    marshal_api.serve(*hall.routes())
    monkeypatch.setattr(EventFolder, "cluster", lambda *_: (hall.plan, None))
    monkeypatch.setattr(EventFolder, "people", lambda *_: hall.people)
    monkeypatch.setattr(EventFolder, "workspace", lambda *_: hall)
    (desk := tmp_path / "desk").mkdir()
    monkeypatch.chdir(desk)
    return hall
