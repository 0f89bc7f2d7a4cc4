"""Someone who cannot run the lab is told at once what they can do."""

import pytest


@pytest.mark.parametrize(
    ("system", "apt", "user", "words"),
    [
        ("Darwin", None, 0, "needs Linux on x86-64; this is Darwin"),
        ("Linux", None, 0, "needs Debian or Ubuntu"),
        ("Linux", "/usr/bin/apt-get", 1000, "needs root"),
    ],
)
def test_the_alternatives_are_offered(olympiad, monkeypatch, system, apt, user, words):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr("shutil.which", lambda _: apt)
    monkeypatch.setattr("os.geteuid", lambda: user)
    done = olympiad("demo")
    assert done.status == 1
    for expected in (words, "preview", "unit tests", "cluster of your own"):
        assert expected in done.err
