"""A gate asking the steward."""

import asyncio
import threading
from unittest.mock import Mock

import pytest

from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.history.model.requests import ListVersions


def test_a_seat_that_floods_the_steward_gets_few_processes_and_holds_up_no_other(marshal_api):
    def list_versions(request):
        asked.append(request.seat)
        if request.seat == "flood":
            over.wait(60)
        return {}

    async def flood_and_ask():
        flood = [asyncio.create_task(ask(view, ListVersions(seat="flood"))) for _ in range(50)]
        while len(asked) < 3:
            await asyncio.sleep(0.01)
        assert await ask(view, ListVersions(seat="other"), 30) == {}
        assert asked.count("flood") == 3
        over.set()
        assert await asyncio.gather(*flood) == [{}] * 50

    view, asked, over = Mock(steward="127.0.0.1"), [], threading.Event()
    marshal_api.serve(ListVersions.handled_by(list_versions))
    asyncio.run(flood_and_ask())


def test_with_no_steward_there_is_no_answer():
    with pytest.raises(NoAnswer, match="not running"):
        asyncio.run(ask(Mock(steward=None), ListVersions(seat="a")))
