import logging
import sys
import threading
import urllib.request

import pytest

from olympiad.marshal import kube
from olympiad.marshal.journal import journal_queue
from tests.marshal.fake_api import FakeApi


@pytest.fixture
def fake_api(monkeypatch, tmp_path_factory):
    """The marshal's calls go to it, and the threads that the marshal starts end with the test."""
    server, threads = FakeApi(), []
    account, scratch = map(tmp_path_factory.mktemp, ("account", "scratch"))
    (account / "token").write_text("token")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def keep_doing(work, pause):
        def until_closed():
            while not server.closed.is_set():
                try:
                    work()
                except Exception as error:
                    logging.warning("%s: %r", work, error, exc_info=not isinstance(error, OSError))
                    server.closed.wait(0.1)
                server.closed.wait(pause)

        threads.append(threading.Thread(target=until_closed, daemon=True))
        threads[-1].start()

    monkeypatch.setattr(kube, "_ACCOUNT", account)
    monkeypatch.setattr(kube, "_server", lambda: server.url)
    monkeypatch.setattr(kube, "_opener", lambda: direct)
    monkeypatch.setattr(kube, "keep_doing", keep_doing)
    real = journal_queue.SCRATCH
    for name, module in list(sys.modules.items()):
        if name.startswith("olympiad.marshal") and vars(module).get("SCRATCH") == real:
            monkeypatch.setattr(module, "SCRATCH", scratch)
    yield server
    server.close()
    for thread in threads:
        thread.join(10)
