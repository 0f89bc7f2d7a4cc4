import sys
from types import SimpleNamespace

import pytest

from olympiad.cli import main


@pytest.fixture
def olympiad(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["olympiad", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return SimpleNamespace(status=end.value.code, **capsys.readouterr()._asdict())

    return run
