"""The steward's duties. Each has its own thread, and those that need no share never wait for it."""

import fcntl
import json
import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial

from olympiad.marshal import api, record
from olympiad.marshal.clock import ORDERS, Run
from olympiad.marshal.journal import Entry, Journal
from olympiad.marshal.post import SCRATCH, arrived, post, send_what_waits
from olympiad.marshal.record import LABEL, State
from olympiad.marshal.roll import Place
from olympiad.marshal.steward import share
from olympiad.marshal.steward.homes import TASKS_LINK
from olympiad.marshal.steward.outages import Outages, proposals
from olympiad.marshal.steward.snapshots import GRACE_SECONDS
from olympiad.marshal.steward.tasks import Tasks


class Steward:
    def __init__(self) -> None:
        self._lock = (share.OWN / "steward.lock").open("w")
        fcntl.lockf(self._lock, fcntl.LOCK_EX)  # One that was cut off may not have ended.
        self.journal = Journal(share.JOURNAL)
        self.state: State | None = None
        self._take_in_the_post()  # Or an outage that the last one noted would never end.
        self.outages, self.tasks = Outages(self.journal.entries), Tasks(share.OWN)
        self.seat_pods: dict[str, api.Object] | None = None
        self.own_pods: dict[str, api.Object] = {}
        self._pinned: set[tuple[str, float]] = set()
        self._failing: set[str] = set()
        self._noted: set[str] = set()
        self._staged_at = 0.0

    def start(self) -> None:
        api.follow(api.CONFIG_MAPS, self._hear_state, f"{LABEL}=state")
        api.follow(api.SEAT_PODS, partial(setattr, self, "seat_pods"))
        api.follow(api.OWN_PODS, partial(setattr, self, "own_pods"))
        while not self.state or self.seat_pods is None or not self.own_pods:
            time.sleep(0.1)
        for duty, pause in (
            (self.write_the_journal, 0.5),
            (self.watch_for_outages, 0.5),
            (self.keep_time, 0.25),
            (self.hand_out_tasks, 0.1),
            (self.pin_deadlines, 0.25),
            (self.take_snapshots, 0),
            (send_what_waits, 2),
        ):
            api.keep_doing(duty, pause)
        (SCRATCH / "ready").touch()

    @property
    def known(self) -> State:
        assert self.state
        return self.state

    def write_the_journal(self) -> None:
        self.journal.add(self.known.orders)
        self._take_in_the_post()

    def _take_in_the_post(self) -> None:
        waiting = arrived()
        entries: list[Entry] = [json.loads(item["data"]["entry"]) for item in waiting]
        self.journal.add(sorted(entries, key=lambda entry: entry["at"]))
        if self.state:
            self.journal.add(proposals(self.journal.entries, entries, self.state.roll.timed))
        for item in waiting:
            api.call("DELETE", f"{api.CONFIG_MAPS}/{item['metadata']['name']}")

    def watch_for_outages(self) -> None:
        pods = self.seat_pods or {}
        for entry in self.outages.news(self.known, pods, self.own_pods.values(), time.time()):
            if entry["id"] not in self._noted:
                self._noted.add(entry["id"])
                post(**entry)

    def keep_time(self) -> None:
        """A seat stops by itself at its deadline. Replacing its pod makes sure."""
        state, now = self.known, time.time()
        if state.recorded.due(now):
            record.give(lambda *_: None)
        if not (run := state.clock(now).run):
            return
        for seat, place in state.roll.timed.items():
            pod = (self.seat_pods or {}).get(f"{seat}-0", {}).get("metadata")
            if pod and "deletionTimestamp" not in pod:
                born = datetime.fromisoformat(pod["creationTimestamp"]).timestamp()
                if born < run.deadline(place.home) < now - GRACE_SECONDS:
                    api.delete_pod(api.SEAT_PODS, pod, grace=1)

    def hand_out_tasks(self) -> None:
        now = time.time()
        clock = self.known.clock(now)
        begun = {run.name for run in clock.runs[clock.cleared :] if run.start <= now}
        for name in begun:
            if self.tasks.release(name):
                post("tasks", round=name)
                for place in self.known.roll.places.values():
                    with suppress(OSError):  # JupyterLab shows only the home.
                        (share.HOMES / place.home / TASKS_LINK).symlink_to("/tasks")
        self.tasks.withdraw_all_but(begun)
        if now - self._staged_at > 2:
            self._staged_at = now
            over = {run.name for run in clock.runs if run.start <= now}
            names = {each.name for each in clock.rounds} | {run.name for run in clock.runs}
            for name in names - over:
                self.tasks.stage(name)

    def pin_deadlines(self) -> None:
        with ThreadPoolExecutor(8) as threads:
            for job in self._deadlines_passed(time.time()):
                threads.submit(self._pin, *job)

    def take_snapshots(self) -> None:
        roll, began = self.known.roll, time.time()
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(self._snapshot, roll.places, roll.places.values()))
        while time.time() < began + self.known.roll.keeping.every:
            time.sleep(0.5)

    def _hear_state(self, config_maps: dict[str, api.Object]) -> None:
        if record.RECORD not in config_maps:  # A new cluster takes up where the journal left off.
            record.create([entry for entry in self.journal.entries if entry["kind"] in ORDERS])
        self.state = State.of(config_maps) or self.state

    def _deadlines_passed(self, now: float) -> Iterator[tuple[str, Place, Run, float]]:
        clock = self.known.clock(now)
        for run in clock.runs[clock.cleared :]:
            for seat, place in self.known.roll.timed.items():
                own = run.deadline(place.home)
                # Someone with extra time works on, so the nominal one cannot wait.
                for deadline, delay in {run.deadline(): 0, own: GRACE_SECONDS}.items():
                    if deadline + delay < now and (place.home, deadline) not in self._pinned:
                        yield seat, place, run, deadline

    def _pin(self, seat: str, place: Place, run: Run, deadline: float) -> None:
        try:
            share.pin_deadline(seat, place, run, deadline)
        except Exception:  # `collect` tries again, and reports it.
            logging.exception("%s could not be frozen", seat)
        self._pinned.add((place.home, deadline))

    def _snapshot(self, seat: str, place: Place) -> None:
        keeping = self.known.roll.keeping
        try:
            with share.camera(seat, place) as camera:
                camera.passing(keeping.size, keeping.file_size)
            self._failing.discard(seat)
        except FileNotFoundError:  # A new seat's home is made a moment after it.
            pass
        except Exception as error:
            if seat not in self._failing:
                self._failing.add(seat)
                post("no snapshot", seat=seat, home=place.home, why=str(error))
