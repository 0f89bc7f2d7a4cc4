"""What the staff may ask about grading. The desk and the CLI both come here."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from math import isfinite
from typing import Any

from olympiad.marshal.model import grading_entries as kinds
from olympiad.marshal.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.model.hand_in import HandIn
from olympiad.marshal.model.protocol import LOG
from olympiad.marshal.model.run import LEAD_SECONDS, Refused, Run
from olympiad.marshal.model.standings import standings
from olympiad.marshal.steward import share
from olympiad.marshal.steward.grading import folders, intake
from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.grading.grader import Grader
from olympiad.marshal.steward.view import View

WITHDRAWN = "withdrawn"
_MOST_LISTED, _LOG_BYTES = 100, 4000


class Jury:
    """Where a request takes a `round`, an empty one is the latest."""

    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader
        reading = (self.gradebook, self.inspect, self.progress, self.standings)
        acting = (self.grade, self.overrule, self.rerun, self.stop_grading)
        self.requests: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (*reading, *acting)
        }

    def grade(self, round: str = "", **why: str) -> dict[str, Any]:
        """Take what counts from frozen homes, and let the round's runs displace the seats."""
        state, run, book = self._view.state, self._run(round), self._book
        if 0 < (left := run.last - time.time()) <= LEAD_SECONDS:  # Just after `round end`.
            time.sleep(left)
        elif left > 0:
            raise Refused(f"{run.name} is still running for someone; see `olympiad round status`")
        if not book.of_round(run.name):
            raise Refused(f"{run.name} has no task with a task.yaml on the share")

        def take(seat: str) -> None:
            with suppress(Refused):  # It had no part in that round.
                intake.take_from_frozen_home(book, state, seat, run)

        with share.lock("grade"), ThreadPoolExecutor(8) as threads:
            list(threads.map(take, state.spec.timed))
            if not book.grading.get(run.name):
                book.write(kinds.GradingBegun(round=run.name, **why))
        return self.progress(run.name)

    def stop_grading(self, **why: str) -> list[str]:
        """Give the seats back. Returns the rounds that were being graded."""
        with self._book.lock:
            rounds = self._book.being_graded()
            for round in rounds:
                self._book.write(kinds.GradingEnded(round=round, **why))
        return rounds

    def rerun(
        self, task: str, seat: str = "", number: int | None = None, round: str = "", **why: str
    ) -> int:
        """One hand-in, by default the one that counts; with no seat, all. Returns how many."""
        book, rules = self._book, self._book.rules((self._run(round).name, task))
        about = {"round": rules.round, "task": task, **_with_a_reason(why)}
        with book.lock:
            if not seat:
                book.write(kinds.Rerun(**about, what="every hand-in"))
                return len([each for each in self._of_round(rules.round) if each.task == rules.key])
            home = share.place_of(seat, self._view.state).home
            named = (
                each for each in book.candidates(rules.key, home) if each.receipt.number == number
            )
            if not (made := book.counting(rules, home) if number is None else next(named, None)):
                raise Refused(f"{seat} has no such hand-in of {task}")
            what = f"hand-in {made.receipt.number}"
            book.write(kinds.Rerun(**about, seat=seat, home=home, hand_in=made.id, what=what))
        return 1

    def overrule(self, seat: str, task: str, score: str, round: str = "", **why: str) -> None:
        rules = self._book.rules((self._run(round).name, task))
        if not (place := share.place_of(seat, self._view.state)).timed:
            raise Refused(f"{seat} is not ranked")
        given = score if score == WITHDRAWN else _number(score)
        about = {"seat": seat, "home": place.home, "round": rules.round, "task": task}
        self._book.write(kinds.Overruled(**about, score=given, **_with_a_reason(why)))

    def progress(self, round: str = "") -> dict[str, Any]:
        book, name, running = self._book, self._run(round).name, self._grader.running
        with book.lock:
            every = [(each, each.verdict(book.tasks[each.task])) for each in self._of_round(name)]
            verdicts = Counter("running" if each.id in running else said for each, said in every)
            return {
                "round": name,
                "isGrading": book.grading.get(name, False),
                "verdicts": verdicts,
                "holdup": self._grader.holdup if verdicts[Verdict.WAITING] else "",
                "seatsNeeded": self._grader.why_seats_are_needed(),
                "running": [self._line(it) for it, _ in every if it.id in running][:_MOST_LISTED],
                "faults": [self._line(it) for it, v in every if v is Verdict.FAULT][:_MOST_LISTED],
            }

    def standings(self, round: str = "") -> dict[str, Any]:
        spec, now = self._view.state.spec, time.time()
        rounds = [
            run.name for run in self._view.state.clock(now).runs if self._book.of_round(run.name)
        ]
        if not rounds:
            return {"rounds": []}
        tasks = self._book.of_round(round := round or rounds[-1])
        homes = {seat: place.home for seat, place in spec.timed.items()}
        with self._book.lock:
            rows = standings(self._book, tasks, homes, self._view.state.planned.disqualified)
        table = [
            {"seat": row.seat, "rank": row.rank, "total": row.total}
            | {"marks": [[it.verdict, it.raw, it.points, it.flags] for it in row.marks]}
            for row in rows
        ]
        names = [rules.name for rules in tasks]
        return {"rounds": rounds, "tasks": names, "rows": table, **self.progress(round)}

    def inspect(self, seat: str, task: str, round: str = "") -> dict[str, Any]:
        """All that is known of someone's hand-ins of a task."""
        book, rules = self._book, self._book.rules((self._run(round).name, task))
        home, attempts = share.place_of(seat, self._view.state).home, []
        with book.lock:
            made, counts = book.candidates(rules.key, home), book.counting(rules, home)
        for each in made:
            log, run = "", each.run(rules)
            if run:
                with suppress(FileNotFoundError):
                    log = (folders.of_run(run["id"]) / LOG).read_text(errors="replace")
            told = {"at": each.at, "sha256": each.receipt.sha256, "counts": each is counts}
            attempts.append(self._line(each) | told | {"log": log[-_LOG_BYTES:]})
        return {"attempts": attempts, "overruled": book.overruled(rules.key, home)}

    def gradebook(self) -> dict[str, Any]:
        with self._book.lock:
            tasks = [asdict(rules) for rules in self._book.tasks.values()]
            return {"tasks": tasks, "entries": [*self._book.entries]}

    def _line(self, made: HandIn) -> dict[str, Any]:
        rules = self._book.rules(made.task)
        run, result = made.run(rules) or {}, made.result(rules) or {}
        return {
            **{name: getattr(made.receipt, name) for name in ("seat", "task", "number")},
            **{name: result.get(name) for name in ("live", "final", "error", "cell", "detail")},
            "verdict": made.verdict(rules),
            "worker": self._grader.running.get(made.id) or (run or result).get("worker"),
            "seconds": run.get("seconds"),
            "limit": rules.seconds,
        }

    def _of_round(self, round: str) -> list[HandIn]:
        book = self._book
        return [
            each
            for each in book.hand_ins.values()
            if each.receipt.round == round
            and each.receipt.home != TRIALS
            and each.task in book.tasks
            and not book.is_superseded(each)
        ]

    def _run(self, round: str) -> Run:
        runs = {run.name: run for run in self._view.state.clock(time.time()).runs}
        if not (run := runs.get(round or next(reversed(runs), ""))):
            raise Refused(f"{round} has not been run" if round else "no round has been run")
        return run


def _with_a_reason(why: dict[str, str]) -> dict[str, str]:
    if not why.get("reason", "").strip():
        raise Refused("give a reason, for the journal")
    return why


def _number(text: str) -> float:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return number
    raise Refused(f"a score is a number with a point, like 0.75, or `{WITHDRAWN}`")
