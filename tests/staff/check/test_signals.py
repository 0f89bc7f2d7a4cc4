import errno
import os
import sys

import pytest


@pytest.fixture
def probe(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)  # The probe sets it.
    from olympiad.staff.check.inside import probe

    return probe


def test_a_seat_that_can_kill_its_child_passes(probe, capsys):
    probe.report(probe.signals)
    assert capsys.readouterr().out.strip() == '{"value": null}'


def test_a_signal_that_apparmor_denies_fails_and_does_not_hang(probe, monkeypatch):
    def denied(*_):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    monkeypatch.setattr(os, "killpg", denied)
    with pytest.raises(OSError, match="cannot kill its own child: Permission denied"):
        probe.signals()


def test_a_signal_that_is_lost_fails(probe, monkeypatch):
    monkeypatch.setattr(os, "killpg", lambda *_: None)
    with pytest.raises(OSError, match="went on running"):
        probe.signals()
