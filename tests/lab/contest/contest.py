"""A hall with rounds, and the means to put it in the state that a test needs."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.cluster.orders import give_order
from olympiad.config.plan.credentials import Keyring
from olympiad.lab.layout import VENUE_HOST
from olympiad.marshal.clock.model.orders import LAG_SECONDS, ORDER_KINDS
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.clock.model.started_round import Phase
from tests.lab.hall.hall import Hall
from tests.waiting import eventually

ANNA, BORIS, CHEN, JUDGE = (f"seat-0{number}" for number in (1, 2, 3, 4))
ROSTER = f"name,group,ip\nAnna <b>,,\nБорис,,\n=Chen,,{VENUE_HOST}\nJudge,jury,\n"
PRACTICE = {"name": "practice", "duration": "1h", "practice": True}
FINAL = {"name": "final", "duration": "1h", "reset": True, "required": ["*.ipynb", "answer.txt"]}
TIEBREAK = {"name": "tiebreak", "duration": "1h", "reset": False}
"""Only the story of a whole event runs the first two, and no test runs the third."""
RULEBOOK = {"decimals": 4, "medals": {"gold": "1/12", "silver": 0.5, "bronze": "100%"}}


def run_aside(coroutine):
    """Playwright keeps an event loop running in the tests' own thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


class Contest(Hall):
    @property
    def state(self):
        return run_aside(marshal.state_of(self._access))

    def give(self, kind, **details):
        """An order that only sets the scene, without the cost of a command."""
        of_kind = partial(StartByHand, carry_over=True) if kind == "start" else ORDER_KINDS[kind]
        state, now = run_aside(give_order(self._access, of_kind(**details)))
        return state.clock(now)

    def running(self, seconds=None):
        """With `seconds`, a new round of that length. Otherwise any that is as good as new."""
        if seconds or not self._is_as_new():
            self.over()
            name = f"trial-{len(self.state.recorded.started_rounds)}"
            self.give("start", round=name, seconds=seconds or 3600)
        self._await(Phase.RUNNING)
        return self

    def settle(self):
        """Wait until what an earlier test did to the marshal and the connections is over."""
        self.await_marshal()
        for last in self.state.orders[-1:]:  # Each cut of connections is made again a moment later.
            time.sleep(max(0, last["at"] + LAG_SECONDS + 1 - time.time()))
        self.read_passwords()
        return self

    def over(self):
        """No round runs, and none is open for review."""
        if self.state.clock(now := time.time()).is_running(now):
            self.give("end")
            self._await(Phase.OVER)
        elif self.state.clock(now).phase(now) is Phase.REVIEW:
            self.give("review", seconds=0)
        return self

    def await_seats(self):
        eventually(lambda: all(seat["state"] == "ready" for seat in self.json("status")["seats"]))

    def read_outputs(self):
        super().read_outputs()
        self.read_passwords()

    def read_passwords(self):
        """After a reset or a reissue."""
        state, keys = self.state, self.keyring.logins
        self.passwords = {
            seat: keys.password(place.home, state.recorded.issue(place.home, place.timed))
            for seat, place in state.spec.places.items()
        }

    def _is_as_new(self):
        """Whether a round has long to go, and nobody has been given time in it or has lost any."""
        run = self.state.clock(now := time.time()).current
        if not run or run.paused or run.left(now) < 900 or run.given or run.own:
            return False
        return not any(each["round"] == run.name for each in self.journal("proposal"))

    def _await(self, phase):
        eventually(lambda: self.state.clock(now := time.time()).phase(now - 0.5) is phase)

    @cached_property
    def _access(self):
        return Access.from_file(self.lab.kubeconfig)

    @cached_property
    def keyring(self):
        return Keyring(self.event.pulumi.run("config", "get", "secret").strip())


def status(visit):
    return visit.request("GET", "/api/contents").status_code
