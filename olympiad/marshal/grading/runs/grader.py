"""The steward's duty to keep a Job going for each step that is due and has room.

It remembers nothing that matters: the journal says what is done, and a Job's name what it does.
"""

import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.clock.model.schedule import SEAT_WAIT_SECONDS
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins import budget
from olympiad.marshal.grading.model.grading_entries import (
    GradingEnded,
    Interrupted,
    Ran,
    Rerun,
    Verdict,
)
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.runs import placement, queue
from olympiad.marshal.grading.runs.blame import Blame
from olympiad.marshal.grading.runs.endings import Interruption, Outcome, ending
from olympiad.marshal.grading.runs.freshness import Freshness
from olympiad.marshal.grading.runs.jobs import avoided_by, job_for
from olympiad.marshal.grading.runs.placement import Line
from olympiad.marshal.grading.runs.refusals import Refusals
from olympiad.marshal.grading.runs.room import Room
from olympiad.marshal.grading.runs.views import ViewMaker
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE, HALL_PRIORITY, SPARE_PRIORITY
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.storage import fresh
from olympiad.marshal.tasks.model.data_sets import DataSet

JOBS = f"/apis/batch/v1/namespaces/{GRADING_NAMESPACE}/jobs"
PODS, TEMPLATES = (f"/api/v1/namespaces/{GRADING_NAMESPACE}/{k}" for k in ("pods", "podtemplates"))
MOST_TRIES = 3
_SHARE_MAY_CAUSE = (Verdict.TIMED_OUT, Verdict.ERROR, Verdict.NO_OUTPUT)
_ECHO_SECONDS = 30
"""How long a Job that was just made may take to show in the watch."""
_NO_ROOM_SECONDS = 10
"""After so long with no worker, a Job is not just waiting for the one before it to go."""


class Grader:
    def __init__(self, view: View, book: Book) -> None:
        self._view, self._book, self._views = view, book, ViewMaker()
        self._heard: dict[str, dict[str, Object]] = {}
        self._freshness = Freshness()
        self.blame, self._refusals = Blame(book, self._has_full_slices), Refusals()
        self._queue = queue.Queue(book)
        self.budget = budget.RunBudget(view, book)
        self._held: set[str] = set()
        """The scorers' Jobs that have ended, and whose verdicts wait for a reference solution."""
        self._made: dict[str, tuple[float, Step]] = {}
        self._deleted: set[str] = set()
        self._needed: str | None = None
        self._rounds = queue.Rounds(frozenset(), frozenset(), None)
        self._considered: object = None
        self._lack = ""
        self.running: dict[str, str] = {}
        """The worker of each hand-in whose Job on hidden data has been placed, by its id."""
        self.running_in_sight: set[tuple[str, DataSet]] = set()
        """The id and the set of each placed Job that a contestant may know of."""
        self.holdup = ""
        """Why something waits, if it is not just for its turn."""

    def follow(self) -> None:
        for kind in (JOBS, PODS, TEMPLATES):
            kube.follow(kind, partial(self._hear, kind))

    def _hear(self, kind: str, objects: dict[str, Object]) -> None:
        self._heard[kind] = objects
        if kind == PODS:
            self._freshness.note_news()

    def make_views(self) -> None:
        tasks = self._book.tasks.values()
        self._views.make(tasks)
        if self._heard.get(JOBS) == {} and not self._made:
            self._views.remove_all_but(tasks)

    def due(self) -> dict[str, Step]:
        """The steps that wait or are under way, by the names of their Jobs."""
        state = self._view.state
        with self._book.lock:
            self._rounds = queue.Rounds.at(state, time.time(), self._book.grading)
        context = state.spec, bool(self._needed), self._book.being_graded()
        self._queue.refresh(self._rounds, self._line, context)
        return self._queue.due

    def why_seats_are_needed(self) -> str | None:
        is_awaited = (now := time.time()) < self._view.seats_awaited + SEAT_WAIT_SECONDS
        awaited = "an order waits for the seats" if is_awaited else None
        return queue.why_seats_are_needed(self._view.state, now) or awaited

    def look(self) -> None:
        if len(self._heard) < 3:
            return
        # Take the time before reading the objects, so that they are at least that new.
        as_of = self._freshness.as_of()
        jobs, self._needed = self._heard[JOBS], self.why_seats_are_needed()
        pods = {_owner(pod): pod for pod in self._heard[PODS].values()}
        self._deleted &= {job["metadata"]["uid"] for job in jobs.values()}
        soon = time.monotonic() - _ECHO_SECONDS
        self._made = {k: made for k, made in self._made.items() if k not in jobs and made[0] > soon}
        due, placed, unplaced, self._held = self.due(), {}, [], set()
        begun = {name: step for name, (_, step) in self._made.items() if name in due}
        stranded: dict[str, Object] = {}
        for name, job in jobs.items():
            if (uid := job["metadata"]["uid"]) in self._deleted:
                continue
            step, pod = placement.as_begun(due[name], job) if name in due else None, pods.get(uid)
            has_ended = step and self._has_ended(step, job, pod, as_of)
            if not step or has_ended or self._is_misplaced(step, job, pod):
                self._delete(job)
                continue
            begun[name] = step
            if pod and (worker := pod["spec"].get("nodeName")):
                placed[step.hand_in.id, step.data_set] = worker
            elif pod:
                unplaced += (conditions := pod.get("status", {}).get("conditions", ()))
                stranded |= {name: job} if any(map(_has_long_had_no_room, conditions)) else {}
        self.blame.review_faults()
        self._start_what_has_room({*jobs, *self._made}, begun, stranded)
        self.running = {id: at for (id, on), at in placed.items() if on is not DataSet.PUBLIC}
        self.running_in_sight = {each for each in placed if each[1] is not DataSet.FINAL}
        is_stuck = unplaced and not placed
        cause = (self._refusals.holdup() or unplaced[0]["message"]) if is_stuck else ""
        self.holdup = self._lack or cause
        self._end_what_is_done()

    def _has_full_slices(self, round: str) -> bool:
        has_the_hall = self._book.grading.get(round, False) and not self._needed
        return has_the_hall or any(self._view.state.spec.spare.values())

    def _has_ended(self, step: Step, job: Object, pod: Object | None, as_of: float) -> bool:
        """Record the Job's end, if it has ended.

        An interruption during an outage of the API server does not count as a try.
        """
        if not (end := ending(step, job, pod, as_of)):
            return False
        worker = pod["spec"].get("nodeName") if pod else None
        if isinstance(end, Interruption):
            if end.is_refusal and worker:
                self._refusals.note(self._lane(step), worker, end.why)
            end = replace(end, counts=end.counts and bool(as_of))
        elif end.verdict in _SHARE_MAY_CAUSE and not self._book.was_steady_since(end.began):
            end = Interruption(f"{end.verdict}, while the share may have been away")
        elif not (end := self.blame.decide(step, end)):
            self._held.add(step.name)
            return False
        self._record(step, end, worker)
        return True

    def _record(self, step: Step, end: Outcome | Interruption, worker: str | None) -> None:
        if isinstance(end, Interruption) and step.failures + end.counts >= MOST_TRIES:
            fault = Outcome(Verdict.FAULT, 0, {"detail": f"after {MOST_TRIES} tries: {end.why}"})
            end = end.at_last or fault
        if isinstance(end, Interruption):
            entry: TypedEntry = Interrupted(**step.about, why=end.why, counts=end.counts)
        else:
            entry = step.entry(end.verdict, end.fields, worker)
        with self._book.lock:
            # If the history has grown, the step has just been ordered afresh, and this result is
            # dropped.
            if step.after == len(step.hand_in.history_on(step.data_set)):
                self._book.write(entry, step.name)

    def _is_misplaced(self, step: Step, job: Object, pod: Object | None) -> bool:
        """Whether the Job holds a place that a seat needs again, or waits on outdated terms."""
        has = job["spec"]["template"]["spec"]["priorityClassName"]
        is_placed = bool(pod and pod["spec"].get("nodeName"))
        if not is_placed and avoided_by(job) != self._refusals.avoided(self._lane(step)):
            return True
        if step.on_extra and not self._line(step).may_use_extra:
            return True
        return has != self._priority(step) and (has == HALL_PRIORITY or not is_placed)

    def _priority(self, step: Step) -> str:
        wanted = placement.priority(self._view.state.spec, step, self._book.grading)
        return SPARE_PRIORITY if self._needed else wanted

    def _lane(self, step: Step) -> str:
        return placement.lane(self._view.state.spec, step)

    def _line(self, step: Step) -> Line:
        spec, is_closing = self._view.state.spec, step.rules.round in self._rounds.closing
        return placement.line(spec, step, self._priority(step), is_closing=is_closing)

    def _start_what_has_room(
        self, existing: set[str], begun: dict[str, Step], stranded: dict[str, Object]
    ) -> None:
        """Create a Job for each step that is due and has room.

        `begun` has the steps of the `existing` Jobs, and `stranded` the Jobs that find no worker.
        """
        due, state, at_once = self.due(), self._view.state, self.budget.runs_at_once
        ready = {key for key, rules in self._book.tasks.items() if self._views.has(rules)}
        now = self._queue.version, existing, self._held, self._needed, ready, at_once
        if self._considered == (considered := (*now, {*stranded}, state.sheltered)):
            # Nothing has changed. Without this, every look would go through all the steps of a task
            # whose views are still being made.
            return

        under_way = [it for name, it in begun.items() if name in due and name not in self._held]
        room, lack = Room(state, under_way, [begun[name] for name in stranded]), ""
        for name in sorted(stranded.keys() & due.keys()):
            if moved := room.move(begun[name], line := self._line(begun[name])):
                self._delete(stranded[name])
                self._create(moved, line.priority)
        # One at a time, so that a trial is not credited with the files that another one opens.
        watched = {step.rules.key for step in under_way if _is_watched(step)}

        def is_full(line: Line, home: str) -> bool:
            """Whether the output of one more run might not fit into the home's budget."""
            return not line.scores and room.runs[home] + self._queue.unscored[home] >= at_once

        for line in sorted(self._queue.lines, key=lambda line: line.order):
            if not room.has_places_for(line) and not line.is_public:
                lack = f"no place is spare, and {self._needed or '`olympiad grade` is not at work'}"
            ahead = room.ahead(line)
            waiting = self._queue.in_turn(line, existing, ahead, partial(is_full, line))
            while (lane := room.free_lane(line)) is not None and (step := next(waiting, None)):
                is_watched = _is_watched(step)
                if step.rules.key in ready and not (is_watched and step.rules.key in watched):
                    watched |= {step.rules.key} if is_watched else set()
                    self._create(room.take(step, lane), line.priority)
        self._considered, self._lack = considered, lack

    def _create(self, step: Step, priority: str) -> None:
        name = placement.template(self._view.state.spec, step)
        if not (template := self._heard[TEMPLATES].get(name)):
            raise OSError(f"there is no PodTemplate {name} yet")
        if step.scores not in (None, step.hand_in.id):
            if budget.is_gone(str(step.scores)):
                return self._run_again(step)
        elif not fresh.path(folders.of_hand_in(step.hand_in.id)).is_dir():
            lost = {"detail": "what was handed in is missing on the share"}
            return self._record(step, Outcome(Verdict.FAULT, 0, lost), None)
        if not step.scores:
            folders.of_run(step.name).mkdir(parents=True, exist_ok=True)
        try:
            avoided = self._refusals.avoided(self._lane(step))
            job = job_for(step, template, priority, avoided)
            kube.call("POST", JOBS, placement.marked(job, step))
        except HTTPError as error:
            if error.code == 422:
                return self._record(
                    step, Interruption(error.read(500).decode(errors="replace")), None
                )
            if error.code != 409:
                raise
        self._made[step.name] = time.monotonic(), step
        return None

    def _run_again(self, step: Step) -> None:
        names = "seat", "home", "round", "task", "hand_in", "data_set"
        about = {name: step.about[name] for name in names}
        why = {"by": "the steward", "reason": "its output is no longer on the share"}
        self._book.write(Rerun(**about, **why, what=f"hand-in {step.hand_in.receipt.number}"))

    def _delete(self, job: Object) -> None:
        name, uid = job["metadata"]["name"], job["metadata"]["uid"]
        how = {"propagationPolicy": "Background", "preconditions": {"uid": uid}}
        try:
            kube.call("DELETE", f"{JOBS}/{name}", how)
        except HTTPError as error:
            if error.code not in (404, 409):
                raise
        self._deleted.add(uid)
        entry = self._book.journal.get(name)
        if name.startswith(Ran.kind) and not (entry and Ran.matches(entry)):
            budget.empty(name)  # It has no result, so nothing else would ever remove its files.

    def _end_what_is_done(self) -> None:
        # Catch up outside the lock first, since that is slow after a task has been corrected.
        self.due()
        with self._book.lock:
            self.due()
            for round in self._book.being_graded():
                if not self._queue.has_any_of(round):
                    self._book.write(GradingEnded(round=round))


def _is_watched(step: Step) -> bool:
    """Whether it is a run that reports if it opened the hidden data."""
    return bool(step.hand_in.receipt.hidden) and not step.scores


def _has_long_had_no_room(condition: Object) -> bool:
    if condition.get("reason") != "Unschedulable" or "lastTransitionTime" not in condition:
        return False
    since = datetime.fromisoformat(condition["lastTransitionTime"]).timestamp()
    return time.time() > since + _NO_ROOM_SECONDS


def _owner(pod: Object) -> str | None:
    return next((each["uid"] for each in pod["metadata"].get("ownerReferences", ())), None)
