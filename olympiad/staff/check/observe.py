"""Observing one seat: its address, certificate, login and kernel, and then the probes."""

import json
import re
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.protocol import PREFIX
from olympiad.prose import printable
from olympiad.staff.client.assistant import ask_the_assistant
from olympiad.staff.client.logins import Slip
from olympiad.staff.client.visit import FAILURES, Kernel, Visit, in_words, login_trouble

PATIENCE_SECONDS = 120
LEAST_DAYS = 7

_PROBES = ("probe", "cuda", "materials", "page")
_CODE = "\n".join((files(__package__) / f"inside/{name}.py").read_text() for name in _PROBES)


@dataclass
class Observation:
    passed: list[str] = field(default_factory=list)
    """The steps that succeeded, and the probes that answered."""
    errors: dict[str, str] = field(default_factory=dict)
    """What went wrong, by step or probe."""
    values: dict[str, Any] = field(default_factory=dict)
    """What each probe found. For `clock`, it is how many seconds the seat's clock is ahead."""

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
        if observed.errors:  # Never send a password to a server whose certificate is wrong.
            return observed
        if days < LEAST_DAYS:
            observed.errors["certificate"] = f"it expires in {days:.1f} days"
        with observed.attempt("login"):
            _log_in(visit, slip, trust)
        if "login" in observed.passed:
            look_inside(observed, visit, probes)
    return observed


def look_inside(
    observed: Observation, visit: Visit, probes: Mapping[str, tuple[object, ...]]
) -> None:
    """Start a kernel at a seat that has been logged in to, and run the probes in it.

    The probe `assistant` needs no kernel: it asks as the seat's chat does.
    """
    if "assistant" in probes:
        probes = {name: arguments for name, arguments in probes.items() if name != "assistant"}
        with observed.attempt("assistant"):
            ask_the_assistant(visit, "Answer with one word: what is two and two?")
    if "page" in probes:
        probes = {name: arguments for name, arguments in probes.items() if name != "page"}
        try:
            probes = {"page": (_folder_of_scripts(visit),), **probes}
        except FAILURES as error:
            observed.errors["page"] = in_words(error)
    with observed.attempt("kernel"), visit.kernel() as kernel:
        kernel.run(_CODE)
        _look_round(observed, kernel, probes)


def _folder_of_scripts(visit: Visit) -> str:
    """Read JupyterLab's page as a browser would get it. Its settings name that folder."""
    html = visit.request("GET", "/lab").raise_for_status().text
    if f'src="{PREFIX}/lab.js"' not in html:
        raise OlympiadError("its JupyterLab's page does not load the clock and the panel")
    found = re.search(r'id="jupyter-config-data"[^>]*>(.*?)</script>', html, re.DOTALL)
    settings = json.loads(found[1]) if found else {}
    if not (settings.get("exposeAppInBrowser") and settings.get("staticDir")):
        raise OlympiadError("its JupyterLab does not let the page reach the open files")
    return str(settings["staticDir"])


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
