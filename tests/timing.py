"""A pytest plugin that ends each run with the time that every module took."""

from collections import Counter

LEAST_SECONDS = 3
"""Quicker modules share one line."""


def pytest_terminal_summary(terminalreporter):
    total, in_fixtures = Counter(), Counter()
    for reports in terminalreporter.stats.values():
        for report in (each for each in reports if hasattr(each, "duration")):
            module = report.nodeid.partition("::")[0]
            total[module] += report.duration
            in_fixtures[module] += report.duration * (report.when != "call")
    rows = {module: [module] for module, seconds in total.most_common() if seconds >= LEAST_SECONDS}
    if not rows:
        return
    if quick := total.keys() - rows:
        rows[f"{len(quick)} more"] = quick
    terminalreporter.section("seconds by module, and how many of them in fixtures")
    for label, modules in (rows | {"all": total}).items():
        seconds = (sum(part[module] for module in modules) for part in (total, in_fixtures))
        terminalreporter.line("{:6.0f} {:6.0f}  {}".format(*seconds, label))
