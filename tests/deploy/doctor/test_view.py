from rich.console import Console

from olympiad.deploy.doctor.finding import Finding
from olympiad.views import doctor


def test_a_narrow_terminal_loses_no_hosts_name_and_no_column():
    checks = ["ssh", "cgroup", "memory", "ports", "closed", "sources", "pulls", "public"]
    with (console := Console(width=40)).capture() as shown:
        doctor.show([Finding("192.0.2.101", check) for check in checks], console)
    head, row = shown.get().splitlines()[:2]
    assert (head.split(), row.split()) == (["host", *checks], ["192.0.2.101", *["ok"] * 8])
