"""The steward's answers to jurors who mark by hand, on the desk or with a sheet."""

import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.seen import id_of
from olympiad.marshal.grading.model.requests import WITHDRAWN
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.marking import files
from olympiad.marshal.marking.model.entries import Marked
from olympiad.marshal.marking.model.hand_marks import part_names
from olympiad.marshal.marking.model.replies import MarkChange, MarkedTask, Pile, Script, ScriptLine
from olympiad.marshal.marking.model.requests import GiveMarks, GivenMark, OpenScript
from olympiad.marshal.marking.model.scripts import Work
from olympiad.marshal.messages.model.text import LONGEST_QUESTION, as_written
from olympiad.marshal.tasks.model.task_rules import TaskRules

_OPEN_SECONDS = 10
"""A page that shows a script asks for it again well within this time."""


class _Reader(NamedTuple):
    script: str
    by: str
    at: float


class Marks:
    def __init__(self, lookup: Lookup, catch_up: Callable[[], None]) -> None:
        self._lookup, self._book, self._catch_up = lookup, lookup.book, catch_up
        self._readers: dict[str, _Reader] = {}
        """By browser, what it has open."""

    def piles(self) -> list[Pile]:
        return [*map(self._pile, self._tasks())]

    def _pile(self, rules: TaskRules) -> Pile:
        with (book := self._book).lock:
            states = {it: Work(book, rules, it).is_marked for it in book.rounds[rules.round].seats}
            without_work = (home for home, state in states.items() if state is None)
            return Pile(
                round=rules.round,
                task=rules.name,
                marked=[*states.values()].count(True),
                left=[*states.values()].count(False),
                unexamined=sum((rules.key, home) not in book.findings for home in without_work),
                isOnPaper=not rules.submit,
            )

    def marked_tasks(self) -> list[MarkedTask]:
        self._catch_up()
        with (book := self._book).lock:
            return [
                MarkedTask(
                    rules=rules,
                    is_for_practice=bool(book.rounds[rules.round].practice),
                    seats=dict(book.rounds[rules.round].seats),
                    scripts={work.home: id for id, work in self._scripts(rules).items()},
                )
                for rules in self._tasks()
            ]

    def script_id(self, rules: TaskRules, home: str) -> str:
        """The anonymous id of an entrant's script.

        The salt is the exact time of the journal's first entry, which only those who can read the
        journal know.
        """
        return Work(self._book, rules, home).id(salt=self._book.journal.entries[0]["at"])

    def open(self, request: OpenScript) -> Script | None:
        rules, book, now = self._task(request.round, request.task), self._book, time.time()
        is_blind, seats = (
            request.blind and bool(rules.submit),
            labels(book.rounds[rules.round].seats),
        )
        with book.lock:
            scripts = self._scripts(rules)
            lines = [
                ScriptLine(
                    id=id,
                    number=number,
                    seat=None if is_blind else seats[work.home],
                    isMarked=bool(work.is_marked),
                )
                for number, (id, work) in enumerate(scripts.items(), 1)
                if work.is_marked is not None or id == request.script
            ]
            lines.sort(key=lambda line: (line["seat"] or "").zfill(99))
            self._readers = readers = {
                viewer: each
                for viewer, each in self._readers.items()
                if viewer != request.viewer and each.at > now - _OPEN_SECONDS
            }
            if not (line := _wanted(request, lines, {each.script for each in readers.values()})):
                return None
            others = sorted({each.by for each in readers.values() if each.script == line["id"]})
            readers[request.viewer] = _Reader(line["id"], request.by, now)
            work = scripts[line["id"]]
            parts = [work.part(name) for name in part_names(rules)]
        spec, made = self._lookup.state.spec, work.hand_in
        details = {spec.places[seat].home: text for seat, text in spec.details.items()}
        return Script(
            **line,
            details="" if is_blind else details.get(work.home, ""),
            isOnPaper=not rules.submit,
            handIn=made.id if made else None,
            files=files.sizes(made.id) if made else {},
            parts=parts,
            alsoOpen=others,
            pile=lines,
            isOverruled=work.is_overruled,
            isSealed=self._book.is_sealed(rules.round),
        )

    def give(self, request: GiveMarks) -> list[MarkChange]:
        self._catch_up()
        scripts = cache(lambda round, task: self._scripts(self._task(round, task)))
        changes, entries, book, id = [], dict[str, Marked](), self._book, id_of(request)
        with book.lock:
            for place, given in enumerate(request.marks):
                if not (work := scripts(given.round, given.task).get(given.script)):
                    raise Refused(f"{given.task} has no such script")
                is_given = book.journal.get(own_id := f"{id}-{place}")
                change, entry = self._weigh(request, given, work, is_given=bool(is_given))
                changes.append(change)
                entries |= {own_id: entry} if entry else {}
            if not request.is_a_preview:
                book.write_all(entries)
        return changes

    def _weigh(
        self, request: GiveMarks, given: GivenMark, work: Work, *, is_given: bool
    ) -> tuple[MarkChange, Marked | None]:
        """Check one mark. Return what it changes, and its journal entry if it changes anything."""
        part, rules = work.part(given.part), work.rules
        before, was_by = part["score"], part["by"]
        try:
            after = work.read_mark(part, given.score)
        except Declined as refusal:
            if not request.is_a_preview:
                raise
            return MarkChange(part["seen"], before, None, was_by, False, problem=str(refusal)), None
        comment = part["comment"] if given.comment is None else given.comment.strip()
        comment = as_written(comment, LONGEST_QUESTION) if comment and after is not None else ""
        is_a_change = not is_given and (after, comment) != (before, part["comment"])
        is_anothers = before is not None and was_by != request.by
        needs_a_reason = is_a_change and (is_anothers or self._book.is_sealed(rules.round))
        if is_a_change and not request.is_a_preview:
            if given.seen != part["seen"]:
                why = (
                    f"the work or its mark in {rules.name} has changed meanwhile; nothing was done"
                )
                raise Outdated("marked meanwhile", why)
            if needs_a_reason and not request.reason.strip():
                why = "give a reason to change someone else's mark, or a sealed table"
                raise Declined("mark needs a reason", why)
        change = MarkChange(
            seen=part["seen"],
            before=before,
            after=after,
            was_by=was_by,
            is_a_change=is_a_change,
            needs_a_reason=needs_a_reason,
            has_no_work=bool(rules.submit) and not work.hand_in,
            is_overruled=work.is_overruled,
        )
        entry = Marked(
            seat=work.seat,
            home=work.home,
            round=rules.round,
            task=rules.name,
            part=given.part or None,
            score=WITHDRAWN if after is None else after,
            hand_in=work.hand_in.id if work.hand_in else None,
            comment=comment or None,
            blind=(request.blind and bool(rules.submit)) or None,
            sheet=request.sheet,
            by=request.by,
            reason=request.reason.strip() or None,
        )
        return change, entry if is_a_change else None

    def _tasks(self) -> list[TaskRules]:
        with self._book.lock:
            every = map(self._book.ranked_tasks, self._lookup.started_rounds())
            return [rules for tasks in every for rules in tasks if rules.is_marked_by_hand]

    def _task(self, round: str, task: str) -> TaskRules:
        if not (rules := self._lookup.task(task, round)[0]).is_marked_by_hand:
            raise Refused(f"{rules.name} is not marked by hand; `olympiad overrule` gives a score")
        return rules

    def _scripts(self, rules: TaskRules) -> dict[str, Work]:
        """Every entrant's work, by its id and in the order of the ids."""
        homes = {self.script_id(rules, it): it for it in self._book.rounds[rules.round].seats}
        return {id: Work(self._book, rules, homes[id]) for id in sorted(homes)}


def _wanted(request: OpenScript, lines: list[ScriptLine], held: set[str]) -> ScriptLine | None:
    """The script that was named, or else the next to mark that nobody has open.

    If there is none, a juror who has just come gets the first, to look through those that are done.
    """
    ids = [line["id"] for line in lines]
    if request.script:
        if request.script not in ids:
            raise Refused(f"{request.task} has no such script")
        return lines[ids.index(request.script)]
    start = ids.index(request.after) + 1 if request.after in ids else 0
    left = (line for line in lines[start:] + lines[:start] if not line["isMarked"])
    found = next((line for line in left if line["id"] not in {*held, request.after}), None)
    return found if request.after else found or next(iter(lines), None)
