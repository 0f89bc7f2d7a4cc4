"""The steward's duty to keep a Job going for each step that is due and has room.

It remembers nothing that matters: the journal says what is done, and a Job's name what it does.
"""

import time
from collections import Counter
from functools import cache, partial
from urllib.error import HTTPError

from olympiad.marshal import api
from olympiad.marshal.model.grading_entries import TRIALS, GradingEnded, Interrupted, Verdict
from olympiad.marshal.model.hall_spec import Place
from olympiad.marshal.model.hand_in import Step
from olympiad.marshal.model.kube_objects import Object
from olympiad.marshal.model.protocol import (
    GRADING_NAMESPACE,
    HALL_PRIORITY,
    SCORER,
    SPARE_PRIORITY,
    run_template,
)
from olympiad.marshal.model.schedule import SEAT_WAIT_SECONDS
from olympiad.marshal.model.typed_entry import TypedEntry
from olympiad.marshal.steward.grading import folders, queue
from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.grading.endings import Interruption, Outcome, ending
from olympiad.marshal.steward.grading.jobs import job_for
from olympiad.marshal.steward.grading.views import ViewMaker
from olympiad.marshal.steward.view import View

JOBS = f"/apis/batch/v1/namespaces/{GRADING_NAMESPACE}/jobs"
PODS, TEMPLATES = (f"/api/v1/namespaces/{GRADING_NAMESPACE}/{k}" for k in ("pods", "podtemplates"))
MOST_TRIES = 3
_ECHO_SECONDS = 30
"""For a Job that was made to show in the watch."""


class Grader:
    def __init__(self, view: View, book: Book) -> None:
        self._view, self._book, self._views = view, book, ViewMaker()
        self._heard: dict[str, dict[str, Object]] = {}
        self._made: dict[str, float] = {}
        self._deleted: set[str] = set()
        self._due: tuple[object, dict[str, Step]] = (None, {})
        self._needed: str | None = None
        self._considered: object = None
        self._lack = ""
        self.running: dict[str, str] = {}
        """By the id of a hand-in whose Job has a worker, that worker."""
        self.holdup = ""
        """Why something waits, if it is not just for its turn."""

    def follow(self) -> None:
        for kind in (JOBS, PODS, TEMPLATES):
            api.follow(kind, partial(self._heard.__setitem__, kind))

    def make_views(self) -> None:
        tasks = self._book.tasks.values()
        self._views.make(tasks)
        if self._heard.get(JOBS) == {} and not self._made:
            self._views.remove_all_but(tasks)

    def due(self) -> dict[str, Step]:
        book, run = self._book, self._view.state.clock(time.time()).run
        with book.lock:
            if self._due[0] != (key := (len(book.entries), book.tasks, run and run.name)):
                self._due = key, queue.due(book, book.tasks, run.name if run else None)
            return self._due[1]

    def why_seats_are_needed(self) -> str | None:
        is_awaited = (now := time.time()) < self._view.seats_awaited + SEAT_WAIT_SECONDS
        awaited = "an order waits for the seats" if is_awaited else None
        return queue.why_seats_are_needed(self._view.state, now) or awaited

    def look(self) -> None:
        if len(self._heard) < 3:
            return
        jobs, self._needed = self._heard[JOBS], self.why_seats_are_needed()
        pods = {_owner(pod): pod for pod in self._heard[PODS].values()}
        self._deleted &= {job["metadata"]["uid"] for job in jobs.values()}
        soon = time.monotonic() - _ECHO_SECONDS
        self._made = {name: at for name, at in self._made.items() if name not in jobs and at > soon}
        running, unplaced = {}, []
        for name, job in jobs.items():
            if (uid := job["metadata"]["uid"]) in self._deleted:
                continue
            step, pod = self.due().get(name), pods.get(uid)
            if not step or self._has_ended(step, job, pod) or self._is_misplaced(step, job, pod):
                self._delete(job)
            elif pod and (worker := pod["spec"].get("nodeName")):
                running[step.hand_in.id] = worker
            elif pod:
                unplaced += pod.get("status", {}).get("conditions", ())
        self._start_what_has_room({*jobs, *self._made})
        self.running = running
        self.holdup = self._lack or ("" if running or not unplaced else unplaced[0]["message"])
        self._end_what_is_done()

    def _has_ended(self, step: Step, job: Object, pod: Object | None) -> bool:
        if not (end := ending(step, job, pod, time.time())):
            return False
        is_slow = isinstance(end, Outcome) and end.verdict is Verdict.TIMED_OUT
        if isinstance(end, Outcome) and is_slow and not self._book.was_steady_since(end.began):
            end = Interruption("it timed out while the share may have been away")
        self._record(step, end, pod["spec"].get("nodeName") if pod else None)
        return True

    def _record(self, step: Step, end: Outcome | Interruption, worker: str | None) -> None:
        about = step.hand_in.receipt
        fields = {
            name: getattr(about, name) for name in ("seat", "home", "round", "task", "number")
        }
        fields["hand_in"] = step.hand_in.id
        if isinstance(end, Interruption) and step.failures + end.counts >= MOST_TRIES:
            end = Outcome(Verdict.FAULT, 0, {"detail": f"after {MOST_TRIES} tries: {end.why}"})
        if isinstance(end, Interruption):
            entry: TypedEntry = Interrupted(**fields, why=end.why, counts=end.counts)
        else:
            fields |= end.fields | ({"of": step.scores} if step.scores else {})
            entry = step.kind(
                **fields, verdict=end.verdict, digest=step.digest, worker=worker, reason=step.reason
            )
        with self._book.lock:
            if step.after == len(step.hand_in.history):  # Or it has just been ordered afresh.
                self._book.write(entry, step.name)

    def _is_misplaced(self, step: Step, job: Object, pod: Object | None) -> bool:
        """Whether it has a seat's place that is needed again, or waits where it need not."""
        has = job["spec"]["template"]["spec"]["priorityClassName"]
        is_placed = bool(pod and pod["spec"].get("nodeName"))
        return has != self._priority(step) and (has == HALL_PRIORITY or not is_placed)

    def _priority(self, step: Step) -> str:
        if step.scores or self._needed:
            return SPARE_PRIORITY
        if step.hand_in.receipt.home == TRIALS:
            displaces = not self._view.state.spec.spare.get(self._place(step).pool)
        else:
            displaces = self._book.grading.get(step.rules.round, False)
        return HALL_PRIORITY if displaces else SPARE_PRIORITY

    def _place(self, step: Step) -> Place:
        """Its own seat's. A trial, and someone who has left the hall, get a contestant's."""
        spec, about = self._view.state.spec, step.hand_in.receipt
        if (own := spec.places.get(about.seat)) and own.timed and own.home == about.home:
            return own
        return min(spec.places.values(), key=lambda it: (not it.timed, it.role != "contestant"))

    def _start_what_has_room(self, existing: set[str]) -> None:
        due, spec = self.due(), self._view.state.spec
        has_views = [self._views.has(rules) for rules in self._book.tasks.values()]
        if self._considered == (now := (self._due[0], existing, spec, self._needed, has_views)):
            return  # With thousands waiting, it is not worked out for nothing.

        def lane(step: Step) -> str:
            return "" if step.scores else self._place(step).pool

        @cache
        def room(lane: str, priority: str) -> int:
            is_whole = priority == HALL_PRIORITY
            return queue.places(spec, lane, whole_hall=is_whole) if lane else queue.SCORERS

        under_way = [due[name] for name in existing if name in due]
        waiting = [step for name, step in due.items() if name not in existing]
        taken, lack = Counter(map(lane, under_way)), ""
        for step in queue.in_turn(self._book, waiting, under_way):
            if not (places := room(where := lane(step), priority := self._priority(step))):
                lack = f"no place is spare, and {self._needed or '`olympiad grade` is not at work'}"
            elif taken[where] < places and self._views.has(step.rules):
                taken[where] += 1
                self._create(step, priority)
        self._considered, self._lack = now, lack

    def _create(self, step: Step, priority: str) -> None:
        place = self._place(step)
        name = SCORER if step.scores else run_template(place.role, place.pool)
        if not (template := self._heard[TEMPLATES].get(name)):
            raise OSError(f"there is no PodTemplate {name} yet")
        if not step.scores:
            folders.of_run(step.name).mkdir(parents=True, exist_ok=True)
        try:
            api.call("POST", JOBS, job_for(step, template, priority))
        except HTTPError as error:
            if error.code == 422:
                return self._record(
                    step, Interruption(error.read(500).decode(errors="replace")), None
                )
            if error.code != 409:
                raise
        self._made[step.name] = time.monotonic()
        return None

    def _delete(self, job: Object) -> None:
        name, uid = job["metadata"]["name"], job["metadata"]["uid"]
        how = {"propagationPolicy": "Background", "preconditions": {"uid": uid}}
        try:
            api.call("DELETE", f"{JOBS}/{name}", how)
        except HTTPError as error:
            if error.code not in (404, 409):
                raise
        self._deleted.add(uid)

    def _end_what_is_done(self) -> None:
        with self._book.lock:
            for round in self._book.being_graded():
                if not any(step.rules.round == round for step in self.due().values()):
                    self._book.write(GradingEnded(round=round))


def _owner(pod: Object) -> str | None:
    return next((each["uid"] for each in pod["metadata"].get("ownerReferences", ())), None)
