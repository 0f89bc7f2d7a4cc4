import getpass
import sys

from olympiad.deploy.engine import workspace


def test_a_command_that_starts_pulumi_several_times_asks_once(tmp_path, monkeypatch, request):
    asked = []
    (stack_file := tmp_path / "Pulumi.event.yaml").touch()
    for variable in ("PULUMI_CONFIG_PASSPHRASE", "PULUMI_CONFIG_PASSPHRASE_FILE"):
        monkeypatch.delenv(variable, raising=False)
    (pulumi := tmp_path / "pulumi").write_text('#!/bin/sh\necho "$PULUMI_CONFIG_PASSPHRASE"')
    pulumi.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(getpass, "getpass", lambda prompt: asked.append(prompt) or "typed")
    request.addfinalizer(workspace._asked_for.cache_clear)

    got = [workspace.Workspace(stack_file).ask("config") for _ in range(2)]
    assert (got, len(asked)) == (["typed\n"] * 2, 1)
