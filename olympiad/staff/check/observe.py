"""Observing one seat: its address, certificate, login and kernel, and then the probes."""

import json
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from olympiad.errors import OlympiadError
from olympiad.prose import printable
from olympiad.staff.client.logins import Slip
from olympiad.staff.client.visit import FAILURES, Kernel, Visit, in_words, login_trouble

PATIENCE_SECONDS = 120
LEAST_DAYS = 7

_CODE = "\n".join(
    (files(__package__) / f"inside/{n}.py").read_text() for n in ("probe", "cuda", "materials")
)


@dataclass
class Observation:
    passed: list[str] = field(default_factory=list)
    """Steps."""
    errors: dict[str, str] = field(default_factory=dict)
    """By step or probe."""
    values: dict[str, Any] = field(default_factory=dict)
    """By probe. That of `clock` is how far the seat's is ahead."""

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            self.errors.setdefault(name, in_words(error))
        else:
            self.passed.append(name)


def observe(
    slip: Slip, trust: ssl.SSLContext, probes: Mapping[str, tuple[object, ...]]
) -> Observation:
    """Log in at a seat and run the probes.

    `probes` are functions of inside/, with their arguments. They are run in that order.
    """
    observed = Observation()
    with closing(Visit(slip.url, trust, PATIENCE_SECONDS, slip.staff_pass)) as visit:
        with observed.attempt("address"):
            visit.connect().close()
        if observed.errors:
            return observed
        with observed.attempt("certificate"):
            days = (visit.certificate_end() - time.time()) / 86400
        if observed.errors:  # No password goes to a stranger.
            return observed
        if days < LEAST_DAYS:
            observed.errors["certificate"] = f"it expires in {days:.1f} days"
        with observed.attempt("login"):
            _log_in(visit, slip, trust)
        if "login" in observed.passed:
            with observed.attempt("kernel"), visit.kernel() as kernel:
                kernel.run(_CODE)
                _look_round(observed, kernel, probes)
    return observed


def _log_in(visit: Visit, slip: Slip, trust: ssl.SSLContext) -> None:
    if visit.request("GET", "/api").is_success:
        raise OlympiadError("it opens without a password")
    with closing(Visit(slip.hall, trust, PATIENCE_SECONDS, slip.staff_pass)) as hall:
        sent_on = hall.request("POST", "/", data={"seat": slip.seat, "password": slip.password})
    if not sent_on.headers.get("Location", "").startswith(f"{slip.url}/"):
        raise OlympiadError(f"the login page {login_trouble(sent_on)}")
    visit.require_login(slip.password)
    if not (answer := visit.request("GET", "/api/me")).is_success:
        raise OlympiadError(f"the seat is down or refuses the gate: HTTP {answer.status_code}")


def _look_round(
    observed: Observation, kernel: Kernel, probes: Mapping[str, tuple[object, ...]]
) -> None:
    for name, arguments in probes.items():
        with observed.attempt(name):
            before = time.time()
            answer = json.loads(kernel.run(f"report({name}, *{arguments!r})").rpartition("\n")[2])
            if "error" in answer:
                observed.errors[name] = printable(answer["error"])
            elif name == "clock":  # It was read at some time between asking and hearing.
                read = answer["value"]
                observed.values[name] = read - min(max(read, before), time.time())
            else:
                observed.values[name] = answer["value"]
        if name not in observed.passed:  # The kernel has died or hangs.
            return
