"""The doctor's findings, for people and for programs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.deploy.doctor.finding import Finding
from olympiad.prose import counted, listed

_ORDER = (
    "ssh sudo os cgroup gpu cpu memory disk room clock ports closed packages sources pulls dns "
    "public"
)


def as_json(findings: Sequence[Finding]) -> dict[str, object]:
    checks = [asdict(finding) | {"ok": not finding.failed} for finding in findings]
    return {"ok": all(check["ok"] for check in checks), "checks": checks}


def show(findings: Sequence[Finding], console: Console) -> None:
    hosts: dict[str, dict[str, Text]] = defaultdict(dict)
    failures = defaultdict(list)
    for finding in findings:
        mark = Text("FAIL", "bold red") if finding.failed else Text("ok", "green")
        hosts[finding.host][finding.check] = Text("warn", "yellow") if finding.warning else mark
        if finding.problem:
            failures[finding.check, finding.problem, finding.remedy].append(finding.host)

    checks = [check for check in _ORDER.split() if any(check in row for row in hosts.values())]
    table = Table("host", *checks, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for host, row in hosts.items():
        table.add_row(host, *(row.get(check, "-") for check in checks))
    # A narrow terminal must wrap the lines. Cut short, all hosts' addresses would look the same.
    table.width = console.measure(table, options=console.options.update_width(1000)).maximum
    console.print(table, crop=False)

    for (check, problem, remedy), names in failures.items():
        console.print(Text.assemble((f"\n{listed(names)}, {check}: ", "bold"), f"{problem}."))
        console.print(f"  {remedy}")
    failed = sum(finding.failed for finding in findings)
    console.print(
        f"\n{failed} of {counted(len(findings), 'check')} failed. A dash was not checked."
    )
