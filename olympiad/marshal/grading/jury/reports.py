"""What the staff may read of grading: its progress, the standings, and one entrant's hand-ins.

Desks ask for the first two every few seconds, so those read each entrant's `Summary` and never go
through all the hand-ins.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import attrgetter

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.model import replies
from olympiad.marshal.grading.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.grading.model.hand_in import Graded, HandIn, job_of, set_of
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.requests import InspectWork
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.grading.model.scores import FINAL, LIVE, parts_in, score_in
from olympiad.marshal.grading.model.standings import (
    marks_in,
    rounds_in_the_total,
    seats_of,
    table_of,
)
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.model.protocol import LOG
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.results.model import seals, wording
from olympiad.marshal.results.model.marks import Mark
from olympiad.marshal.results.model.points import is_scaled
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

ALL_ROUNDS = "*"
_MOST_LISTED, _LOG_BYTES = 100, 4000


class Reports:
    def __init__(self, lookup: Lookup, grader: Grader, catch_up: Callable[[], None]) -> None:
        self._lookup, self._book = lookup, lookup.book
        self._grader, self._catch_up = grader, catch_up

    def progress(self, round: str) -> replies.Progress:
        book, name = self._book, self._lookup.started(round).name
        verdicts, faults, waiting = Counter[str](), list[HandIn](), set[TaskKey]()
        tasks = {rules.key: rules for rules in book.summarise(name)}
        with book.lock:
            for task, home in book.changed:
                if task in tasks and home != TRIALS:
                    by_verdict = book.summary(tasks[task], home).by_verdict
                    for verdict, hand_ins in by_verdict.items():
                        verdicts[verdict] += len(hand_ins)
                    faults += by_verdict.get(Verdict.FAULT, ())
                    if Verdict.WAITING in by_verdict or Verdict.LIVE_ONLY in by_verdict:
                        waiting.add(task)
            running = [
                each
                for each in map(book.hand_ins.__getitem__, self._grader.running)
                if each.task in tasks
                and each.receipt.home != TRIALS
                and each in book.candidates(*each.whose)
            ]
            verdicts.subtract(self._standing(each, tasks[each.task])[0] for each in running)
            if book.grading.get(name):
                verdicts[Verdict.WAITING] += verdicts.pop(Verdict.LIVE_ONLY, 0)
            gone = ", ".join(sorted(task for _, task in waiting - book.tasks.keys()))
            lacking = gone and f"the share lacks {gone}: push it, or annul it"
            return replies.Progress(
                round=name,
                isGrading=book.grading.get(name, False),
                verdicts=dict(sorted((verdicts + Counter(running=len(running))).items())),
                holdup=(lacking or self._grader.holdup) if verdicts[Verdict.WAITING] else "",
                seatsNeeded=self._grader.why_seats_are_needed(),
                running=self._lines(running, tasks),
                faults=self._lines(faults, tasks),
                notTaken=[
                    replies.UngradedHome(
                        seat=finding["seat"],
                        home=home,
                        task=finding["task"],
                        found=finding["found"],
                        detail=finding.get("detail"),
                    )
                    for (task, home), finding in book.findings.items()
                    if task in tasks
                    and Finding(finding["found"]).is_work_not_taken
                    and not (book.candidates(task, home) or book.overruled(task, home))
                ],
            )

    def standings(self, round: str = "") -> replies.Standings | replies.NoStandings:
        """The desk's table of that round or, with none named, of the latest that has one.

        `ALL_ROUNDS` gives the total of those that are not for practice, with the last's progress.
        """
        if not (graded := self._lookup.graded_rounds()):
            return replies.NoStandings(rounds=[])
        book, state = self._book, self._lookup.state
        with book.lock:
            counted = rounds_in_the_total(book, self._lookup.started_rounds().values())
        is_total, spec = round == ALL_ROUNDS, state.spec
        shown = counted if is_total else [self._lookup.started(round or graded[-1].name)]
        for each in shown[:-1]:
            book.summarise(each.name)
        # Get the progress first, since that brings the summaries up to date.
        progress = self.progress(shown[-1].name)
        with book.lock:
            table = table_of(book, shown, state.planned.disqualified)
            seats = labels(seats_of(book, shown))
            sealed = seals.latest(book, [each.name for each in shown])
        details = {spec.places[seat].home: text for seat, text in spec.details.items()}
        rows = [
            replies.Row(
                seat=seats[row.home],
                home=row.home,
                details=details.get(row.home, ""),
                rank=row.rank,
                unranked=row.unranked,
                total=row.total,
                medal=row.medal,
                division=row.division,
                marks=[*map(_cell, row.marks)],
            )
            for row in table.rows
        ]
        progress["round"] = ALL_ROUNDS if is_total else progress["round"]
        return replies.Standings(
            rounds=[each.name for each in graded],
            hasTotal=len(counted) > 1,
            tasks=["/".join(it.key) if is_total else it.name for it in table.tasks],
            isScaled=[*map(is_scaled, table.tasks)],
            decimals=table.rulebook.decimals,
            rows=rows,
            rules=wording.rules_used(table),
            sealed=sealed["version"] if sealed else None,
            hasChanged=sealed is not None and sealed["sha256"] != seals.checksum(table),
            **progress,
        )

    def inspect(self, request: InspectWork) -> replies.Inspection:
        self._catch_up()
        (rules, started), book = self._lookup.task(request.task, request.round), self._book
        whose = rules.key, (home := self._lookup.home(request.seat, started))
        with book.lock:
            made = book.candidates(*whose)
            outcome = marks_in(book, rules, started, self._lookup.state.planned.disqualified)[home]
            overruled = book.overruled(*whose)
            of_parts = {it.name: book.overruled(*whose, it.name) for it in rules.parts}
            counted = book.countings[whose][-1] if book.ruled(*whose) else None
        return replies.Inspection(
            attempts=[
                replies.InspectedHandIn(
                    **self._line(each, rules),
                    at=each.at,
                    sha256=each.receipt.sha256,
                    counts=each is outcome.hand_in,
                    log=_end_of_log(self._standing(each, rules)[1]),
                )
                for each in made
            ],
            verdict=outcome.verdict,
            points=outcome.points,
            detail=None if made else book.findings.get(whose, {}).get("detail"),
            overruled=_note(overruled) if overruled else None,
            counted=_note(counted) if counted else None,
            parts=[*outcome.parts],
            overruledParts={name: _note(entry) for name, entry in of_parts.items() if entry},
        )

    def _lines(
        self, hand_ins: list[HandIn], tasks: Mapping[TaskKey, TaskRules]
    ) -> list[replies.HandInLine]:
        """Lines for only the earliest hand-ins, since a broken scorer may leave thousands."""
        earliest = sorted(hand_ins, key=attrgetter("at"))[:_MOST_LISTED]
        return [self._line(each, tasks[each.task]) for each in earliest]

    def _line(self, made: HandIn, rules: TaskRules) -> replies.HandInLine:
        verdict, graded = self._standing(made, rules)
        run, result = graded.run or {}, graded.result or made.undecided(rules) or {}
        live, final = made.result(rules), made.final(rules).result
        return replies.HandInLine(
            seat=made.receipt.seat,
            home=made.receipt.home,
            task=made.receipt.task,
            number=made.receipt.number,
            verdict=verdict,
            live=score_in(rules, live, LIVE),
            final=score_in(rules, final, FINAL),
            error=result.get("error"),
            cell=result.get("cell"),
            detail=result.get("detail"),
            worker=self._grader.running.get(made.id) or (run or result).get("worker"),
            seconds=run.get("seconds"),
            limit=rules.seconds,
            dataSet=set_of(result) if result else made.first_set(rules),
            onExtra="on_extra" in result,
            liveParts=[*parts_in(rules, live, LIVE)],
            finalParts=[*parts_in(rules, final, FINAL)],
        )

    def _standing(self, made: HandIn, rules: TaskRules) -> tuple[Verdict, Graded]:
        """A hand-in's verdict and grading: the final ones for a finalist, or else the live."""
        with self._book.lock:
            if made in self._book.summary(rules, made.receipt.home).finalists:
                return made.counted(rules)
            return made.verdict(rules), made.live(rules)


def _cell(mark: Mark) -> replies.Cell:
    parts = () if mark.is_for_the_whole else mark.parts
    return replies.Cell(mark.verdict, mark.raw, mark.points, mark.flags, mark.live, parts)


def _note(entry: Entry) -> replies.JuryNote:
    return {"by": entry.get("by"), "reason": entry.get("reason"), "score": entry.get("score")}


def _end_of_log(graded: Graded) -> str:
    with suppress(FileNotFoundError):
        if run := graded.run:
            return (folders.of_run(job_of(run)) / LOG).read_text(errors="replace")[-_LOG_BYTES:]
    return ""
