"""The steward's own grading on a share in a folder, with a test in the place of the kubelets."""

import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from olympiad.marshal.api.codec import encode_reply
from olympiad.marshal.grading import book
from olympiad.marshal.grading.model.requests import GetProgress, ListAttempts, TakeHandIn
from olympiad.marshal.grading.runs.grader import JOBS, PODS, TEMPLATES
from olympiad.marshal.grading.runs.placement import EXTRA, as_begun
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Extra
from olympiad.marshal.hall.model.protocol import SCORER, run_template
from olympiad.marshal.history import freeze
from olympiad.staff.grading import requests
from tests.marshal.fake_api import timestamp
from tests.marshal.floor import running_steward
from tests.staff.push.conftest import hall, write  # noqa: F401
from tests.staff.rounds.conftest import contest, fake_api  # noqa: F401
from tests.waiting import eventually

ANNA, BORIS, CHEN = "seat-01", "seat-02", "seat-03"
SCALED = "run: a.ipynb\noutput: o\nbaseline: 0\ntarget: 1"
TASK = {
    "statement.md": "",
    "task.yaml": "{run: a.ipynb, submit: [a.ipynb, src/*.py], output: out.csv, attempts: 3}",
    "starter/a.ipynb": "starter",
    "data/train": "train",
    "data/test": "public",
    "jury/data/test": "hidden",
    "jury/answers/labels": "answers",
    "jury/score.py": "",
}


def ended(report, status=0, seconds=1, reason=None):
    times = {"startedAt": timestamp(time.time()), "finishedAt": timestamp(time.time() + seconds)}
    message = report if isinstance(report, str) else json.dumps(report)
    why = reason or ("Error" if status else "Completed")
    return [
        {"state": {"terminated": {"exitCode": status, "reason": why, "message": message, **times}}}
    ]


class Graded:
    def __init__(self, hall, steward):
        self.hall, self.api, self.steward = hall, hall.contest.api, steward
        self.grading = steward.grading
        self.grading.book._steady_since = 0

    def __call__(self, *arguments):
        done = self.hall(*arguments)
        self.settle()
        return done

    def ask(self, request):
        """The reply as JSON, from the steward's own handler."""
        kind = type(request)
        return json.loads(encode_reply(kind, dict(self.grading.routes)[kind](request)))

    def progress(self):
        return self.ask(GetProgress())

    def push(self, files, task="one", reason="", round="practice"):
        write(self.hall.folder / "tasks" / round / task, files)
        assert self.hall("push", "--reason", reason).status == 0
        self.settle()

    def give(self, kind, **details):
        record.give(lambda *_: {"kind": kind, "by": "staff", **details})
        self.settle()

    def end(self):
        """Just now, with no lead."""
        *_, start = orders = self.api.orders
        start["seconds"] = time.time() - start["start"]
        self.api.deploy(self.hall.contest.state.spec, orders)
        self.settle()

    def start(self, round):
        self.hall.start(round)
        self.settle()

    def deploy(self, *names, **settings):
        """With these people on the roster, seated in this order."""
        contest = self.hall.contest
        spare, extra = contest.state.spec.spare, contest.state.spec.extra
        if names:
            contest.seat_people(*names)
        contest.deploy(**settings)
        self.api.deploy(replace(contest.state.spec, spare=spare, extra=extra), None)
        self.settle()
        for seat in contest.state.spec.places:
            self.home(seat).mkdir(exist_ok=True)

    def give_places(self, spare, extra):
        """That many spare places, and that many on extra slices at half speed."""
        spec = self.hall.contest.state.spec
        pool = spec.places[ANNA].pool
        self.api.deploy(replace(spec, spare={pool: spare}, extra={pool: Extra(extra, 2)}), None)
        self.settle()

    def log_in(self, seat):
        login = {"kind": "login", "seat": seat, "home": self.home(seat).name, "address": "here"}
        self.steward.scribe.journal.add([{"id": uuid.uuid4().hex, "at": time.time(), **login}])

    def grade(self, *options, score=1):
        """`grade`, with every run that it starts given that score."""
        done = self("grade", "--no-wait", *options)
        while runs := self.whose():
            self.runs(next(iter(runs)))
            self.scores(score)
        return done

    def grade_and_wait(self, *options):
        """`grade` to its end, for a round in which nothing is left to run."""
        with ThreadPoolExecutor(1) as thread:
            done = thread.submit(self.hall, "grade", *options)
            eventually(lambda: self.grading.grader.look() or done.done(), 30, 0.02)
        return done.result()

    def results(self, *options):
        return json.loads(self("results", self.hall.folder / "table", "--json", *options).out)

    def table(self, *options):
        """Its rows, each as rank, name, total and notes."""
        rows = self.results(*options)["ranking"]
        return [(row["rank"], row["name"], row["total"], row["notes"]) for row in rows]

    def home(self, seat):
        return self.hall.share / "homes" / self.steward.view.state.spec.places[seat].home

    def hand_in(self, seat=ANNA, files=None, task="one", **how):
        write(self.home(seat) / task, {"a.ipynb": "mine"} if files is None else files)
        asked = {"seat": seat, "task": task, "id": f"hand-in-{uuid.uuid4().hex}", "at": time.time()}
        told = self.ask(TakeHandIn(**asked | how))
        self.settle()
        return told

    def try_out(self, seat=ANNA, files=None):
        return self.hand_in(seat, files, is_trial=True)

    def attempts(self, seat=ANNA):
        return self.ask(ListAttempts(seat=seat))[0]

    def settle(self):
        """Until the steward has heard all, and has nothing more to do."""
        for _ in range(20):
            before = len(self.api.changes), self.grading.book.revision
            for name in {p["metadata"]["name"] for p in self.api.items(PODS)} - {*self.jobs}:
                self.api.remove(PODS, name)
            eventually(self._has_heard, 10, 0.005)
            for duty, _pause in self.grading.duties:
                duty()
            if before == (len(self.api.changes), self.grading.book.revision):
                return
        raise AssertionError("the steward does not come to rest")

    def restart_the_steward(self):
        self.grading = Grading(self.steward.view, self.steward.scribe.journal)
        self.steward.grading = self.grading
        self.steward.serve(*self.grading.routes)
        self.settle()

    @property
    def jobs(self):
        return {job["metadata"]["name"]: job for job in self.api.items(JOBS)}

    def whose(self, kind="run"):
        """Like `seat-01 practice/one 2`, by Job."""
        jobs = {name: job for name, job in self.jobs.items() if name.startswith(kind)}
        return {n: job["metadata"]["annotations"]["olympiad/hand-in"] for n, job in jobs.items()}

    @property
    def steps(self):
        """Like `run seat-01 2 live extra`, by Job. A trial's number is like `trial-2`."""
        due, said = self.grading.grader.due(), {}
        for name, job in self.jobs.items():
            step = as_begun(due[name], job)
            about = step.hand_in.receipt
            number = "trial-" * step.hand_in.is_a_contestants_trial + str(about.number)
            words = step.kind.kind, about.seat, number, step.data_set, *["extra"] * step.on_extra
            said[name] = " ".join(words)
        return said

    def job(self, step):
        """The name of the Job whose step is described so."""
        return next(name for name, said in self.steps.items() if said == step)

    def report(self, name=None, **status):
        job = self.jobs[name := name or next(iter(self.jobs))]
        metadata = {"name": name, "ownerReferences": [{"uid": job["metadata"]["uid"]}]}
        self.api.put(PODS, {"metadata": metadata, "spec": {"nodeName": "w-1"}, "status": status})
        self.settle()

    def runs(self, name=None, **report):
        first = ended({"verdict": "ran", "seconds": 3} | report)
        self.report(name, initContainerStatuses=first, containerStatuses=ended({"verdict": "ran"}))

    def scores(self, live, final=None, name=None):
        report = {"verdict": "scored", "live": live, "final": live if final is None else final}
        self.report(name or next(iter(self.whose("score"))), containerStatuses=ended(report))

    def graded(self, live, final=None, **how):
        self.hand_in(**how)
        self.runs()
        self.scores(live, final)

    def mounted(self, name, container):
        """The share's folders that a Job's container has, by path."""
        spec = self.jobs[name]["spec"]["template"]["spec"]
        (found,) = spec["initContainers" if container == "run" else "containers"]
        root = self.hall.share / "marshal/grading"
        return {each["mountPath"]: root / each["subPath"] for each in found["volumeMounts"]}

    def _has_heard(self):
        heard = self.grading.grader._heard
        return self.steward.view.state == self.hall.contest.state and all(
            heard.get(kind) == {it["metadata"]["name"]: it for it in self.api.items(kind)}
            for kind in (JOBS, PODS, TEMPLATES)
        )


@pytest.fixture
def graded(hall, fake_api, monkeypatch):
    """The practice round runs, with the task `one`. Anna and Boris leave one place spare."""
    monkeypatch.setattr(book, "_STALL_SECONDS", 3600)  # A busy machine is no stalled share.
    monkeypatch.setattr(freeze, "GRACE_SECONDS", 0)
    monkeypatch.setattr(requests, "POLL_SECONDS", 0.02)
    spec = hall.contest.state.spec
    pool = spec.places[ANNA].pool
    fake_api.deploy(replace(spec, spare={pool: 1}, extra={}), None)
    for name in (SCORER, full := run_template("contestant", pool), full + EXTRA):
        bare = {k: [{"args": [], "volumeMounts": []}] for k in ("initContainers", "containers")}
        fake_api.put(TEMPLATES, {"metadata": {"name": name}, "template": {"spec": bare}})
    for place in spec.places.values():
        (hall.share / "homes" / place.home).mkdir(parents=True)
    with running_steward(fake_api, monkeypatch, hall.share / "homes", hall.share / "marshal") as it:
        graded = Graded(hall, it)
        graded.push(TASK)
        hall.start("practice")
        graded.settle()
        yield graded
