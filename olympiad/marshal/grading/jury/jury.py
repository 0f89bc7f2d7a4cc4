"""Grading a round, and what the staff may read of it. The desk and the CLI both come here."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.hand_ins.frozen_homes import FrozenHome, homes_logged_in
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.model import grading_entries as kinds
from olympiad.marshal.grading.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.grading.model.standings import standings
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.model.protocol import LOG
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import TaskRules

_MOST_LISTED, _LOG_BYTES = 100, 4000


class Jury:
    """Where a request takes a `round`, an empty one is the latest."""

    def __init__(self, lookup: Lookup, grader: Grader, take_delayed: Callable[[], None]) -> None:
        """`take_delayed` takes the hand-ins that wait, so that nothing is final without them."""
        self._take_delayed = take_delayed
        self._lookup, self._book, self._grader = lookup, lookup.book, grader
        reading = (self.gradebook, self.inspect, self.progress, self.standings, self.ungraded)
        self.requests: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (*reading, self.grade, self.stop_grading)
        }

    def ungraded(self) -> list[str]:
        """The rounds that a plain `grade` is for.

        Those are the latest round with graded tasks, and each earlier one, other than for practice,
        whose table is not yet final.
        """
        self._catch_up()
        book, latest = self._book, self._lookup.started("")
        with book.lock:
            started_rounds = [
                started
                for started in self._lookup.started_rounds().values()
                if book.ranked_tasks(started.name)
            ]
            *earlier, last = started_rounds or [latest]
            unfinished = [
                started.name
                for started in earlier
                if not book.rounds[started.name].practice
                and not all(m.is_settled for row in standings(book, [started]) for m in row.marks)
            ]
        self._await_the_end(last)
        return [*unfinished, last.name]

    def grade(self, round: str = "", **why: str) -> dict[str, Any]:
        """Take what counts from frozen homes, and let the round's runs displace the seats."""
        self._await_the_end(started := self._lookup.started(round))
        self._catch_up()
        book = self._book
        if not (tasks := book.ranked_tasks(started.name)):
            raise Refused(f"{started.name} has no task with a task.yaml on the share")

        came = homes_logged_in(book, state := self._lookup.state, started)

        def examine(home: str) -> None:
            frozen = FrozenHome(book, state, started, home, has_logged_in=home in came)
            for rules in tasks:
                frozen.examine(rules)

        with share.lock("grade"), ThreadPoolExecutor(8) as threads:
            list(threads.map(examine, book.rounds[started.name].seats))
            if not book.grading.get(started.name):
                book.write(kinds.GradingBegun(round=started.name, **why))
        return self.progress(started.name)

    def stop_grading(self, **why: str) -> list[str]:
        """Give the seats back. Returns the rounds that were being graded."""
        with self._book.lock:
            rounds = self._book.being_graded()
            for round in rounds:
                self._book.write(kinds.GradingEnded(round=round, **why))
        return rounds

    def progress(self, round: str = "") -> dict[str, Any]:
        book, name, running = self._book, self._lookup.started(round).name, self._grader.running
        with book.lock:
            tasks = {rules.key: rules for rules in book.ranked_tasks(name)}
            every = [
                (each, rules, each.verdict(rules))
                for each in book.hand_ins.values()
                if (rules := tasks.get(each.task))
                and each.receipt.home != TRIALS
                and not book.is_superseded(each)
            ]
            verdicts = Counter("running" if it.id in running else said for it, _, said in every)
            gone = {it.name for _, it, said in every if said is Verdict.WAITING} - {
                rules.name for rules in book.of_round(name)
            }
            lacking = gone and f"the share lacks {', '.join(sorted(gone))}: push it, or annul it"
            faults = [self._line(it, rules) for it, rules, said in every if said is Verdict.FAULT]
            at_work = [self._line(it, rules) for it, rules, _ in every if it.id in running]
            return {
                "round": name,
                "isGrading": book.grading.get(name, False),
                "verdicts": verdicts,
                "holdup": (lacking or self._grader.holdup) if verdicts[Verdict.WAITING] else "",
                "seatsNeeded": self._grader.why_seats_are_needed(),
                "running": at_work[:_MOST_LISTED],
                "faults": faults[:_MOST_LISTED],
                "notTaken": [
                    {key: finding.get(key) for key in ("seat", "home", "task", "found", "detail")}
                    for (task, home), finding in book.findings.items()
                    if task in tasks
                    and Finding(finding["found"]).is_work_not_taken
                    and not (book.candidates(task, home) or book.overruled(task, home))
                ],
            }

    def standings(self, round: str = "") -> dict[str, Any]:
        book = self._book
        with book.lock:
            if not (
                rounds := [
                    name for name in self._lookup.started_rounds() if book.ranked_tasks(name)
                ]
            ):
                return {"rounds": []}
            started = self._lookup.started(round or rounds[-1])
            rows = standings(book, [started], self._lookup.state.planned.disqualified)
            tasks = book.ranked_tasks(started.name)
            seats = labels(book.rounds[started.name].seats)
        spec = self._lookup.state.spec
        details = {spec.places[seat].home: text for seat, text in spec.details.items()}
        table = [
            {"seat": seats[row.home], "home": row.home, "rank": row.rank, "total": row.total}
            | {"unranked": row.unranked, "details": details.get(row.home, "")}
            | {"marks": [[it.verdict, it.raw, it.points, it.flags] for it in row.marks]}
            for row in rows
        ]
        columns = {
            "tasks": [rules.name for rules in tasks],
            "isScaled": [rules.target is not None for rules in tasks],
        }
        return {"rounds": rounds, **columns, "rows": table, **self.progress(started.name)}

    def inspect(self, seat: str, task: str, round: str = "") -> dict[str, Any]:
        """All that is known of someone's hand-ins of a task. `seat` may also be their home."""
        (rules, started), book = self._lookup.task(task, round), self._book
        home, attempts = self._lookup.home(seat, started), []
        with book.lock:
            made, counts = book.candidates(rules.key, home), book.counting(rules, home)
            mark = self._lookup.mark(rules, started, home)
        for each in made:
            log, ran = "", each.run(rules)
            if ran:
                with suppress(FileNotFoundError):
                    log = (folders.of_run(ran["id"]) / LOG).read_text(errors="replace")
            told = {"at": each.at, "sha256": each.receipt.sha256, "counts": each is counts}
            attempts.append(self._line(each, rules) | told | {"log": log[-_LOG_BYTES:]})
        return {
            "attempts": attempts,
            "verdict": mark.verdict,
            "points": mark.points,
            "detail": None if made else book.findings.get((rules.key, home), {}).get("detail"),
            "overruled": book.overruled(rules.key, home),
            "counted": book.countings[rules.key, home][-1] if book.ruled(rules.key, home) else None,
        }

    def gradebook(self) -> dict[str, Any]:
        """Every entry of the gradebook, and the tasks that the share has."""
        self._catch_up()
        with self._book.lock:
            return {"entries": [*self._book.entries], "pushed": [*self._book.tasks]}

    def _catch_up(self) -> None:
        self._lookup.catch_up()
        self._take_delayed()

    def _line(self, made: HandIn, rules: TaskRules) -> dict[str, Any]:
        started, result = made.run(rules) or {}, made.result(rules) or {}
        return {
            **{name: getattr(made.receipt, name) for name in ("seat", "home", "task", "number")},
            **{name: result.get(name) for name in ("live", "final", "error", "cell", "detail")},
            "verdict": made.verdict(rules),
            "worker": self._grader.running.get(made.id) or (started or result).get("worker"),
            "seconds": started.get("seconds"),
            "limit": rules.seconds,
        }

    def _await_the_end(self, started: StartedRound) -> None:
        """`round end` returns a moment before it takes effect. Any longer wait is refused."""
        if (left := started.last - time.time()) > LEAD_SECONDS:
            raise Refused(
                f"{started.name} is still running for someone; see `olympiad round status`"
            )
        if started.stopped:
            self._lookup.state.clock(time.time()).require_no_stopped_clock()
        time.sleep(max(0, left))
