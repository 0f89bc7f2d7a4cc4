"""All that a contestant is told of their own results, in review and in their hand-back. Pure.

It is made of the names of texts in web/languages, so that either reader can have it in their own
language. It names nobody else. It has no reason that the jury gave for the journal, and of a run on
hidden data it has only the verdict, the type of the error, and the scores.
"""

from collections.abc import Iterator

from olympiad.marshal.grading.model.contestants_view import attempt
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.scores import FINAL, LIVE, score_in
from olympiad.marshal.marking.model.appeals import appeals_in, may_appeal
from olympiad.marshal.marking.model.hand_marks import TO_MARK, WHOLE, latest_marks
from olympiad.marshal.marking.model.replies import (
    Line,
    OwnAppeal,
    OwnAttempt,
    OwnResults,
    OwnTask,
    Phrase,
)
from olympiad.marshal.results.model.marks import Mark, raws_of
from olympiad.marshal.results.model.points import Scale, worth
from olympiad.marshal.results.model.table import Table
from olympiad.marshal.results.model.wording import calculation, figure
from olympiad.marshal.tasks.model.task_rules import LAST, TaskRules


class RoundResults:
    """The table of one round, as each of its entrants may see it."""

    def __init__(self, book: Gradebook, round: str, table: Table, *, has_points: bool) -> None:
        """If `has_points` is false, entrants are told no more than during the round."""
        self._book, self._round, self._table, self._has_points = book, round, table, has_points
        self._rows = {row.home: row for row in table.rows}
        self._moving = {
            rules.key
            for row in table.rows
            for rules, mark in zip(table.tasks, row.marks, strict=True)
            if rules.relative and not mark.is_settled
        }
        """The tasks in which someone else's score may yet raise the top."""

    def of(self, home: str) -> OwnResults:
        if not (row := self._rows.get(home)):
            return OwnResults(round=self._round, total=[], tasks=[])
        marks, table = [*zip(self._table.tasks, row.marks, strict=True)], self._table
        total = [] if self._has_points else [_say("own not yet")]
        if self._has_points and table.is_scaled and all(it.verdict != TO_MARK for it in row.marks):
            most = table.rulebook.rounding.sum(map(self._worth, table.tasks))
            total = [_say("own total", points=table.printed(row.total), most=most)]
            total += [_say("own may change")] * any(self._may_change(*each) for each in marks)
        tasks = [self._task(rules, mark, home) for rules, mark in marks]
        return OwnResults(round=self._round, total=total, tasks=tasks)

    def _task(self, rules: TaskRules, mark: Mark, home: str) -> OwnTask:
        book, whose = self._book, (rules.key, home)
        appeals = appeals_in(book.appeals.get(whose, ()))
        is_told = self._has_points and mark.verdict != TO_MARK
        made = book.candidates(*whose) if self._has_points else book.made(*whose)
        return OwnTask(
            name=rules.name,
            title=rules.title,
            result=self._result(rules, mark) if self._has_points else [],
            how=[*self._how(rules, mark, home)] if is_told else [],
            attempts=[self._attempt(rules, each, mark) for each in reversed(made)],
            appeals=[
                OwnAppeal(
                    at=appeal["at"],
                    text=appeal["text"],
                    outcome=answer["outcome"] if answer else None,
                    answer=answer["text"] if answer else None,
                )
                for appeal, answer in appeals
            ],
            mayAppeal=may_appeal(appeals),
        )

    def _result(self, rules: TaskRules, mark: Mark) -> Line:
        verdict = _say(f"verdict {mark.verdict}")
        if not mark.is_settled and (mark.raw is None or mark.verdict == TO_MARK):
            return [verdict]
        line = [verdict] * (mark.raw is None)
        if self._table.scales[rules.key]:
            points = self._table.printed(mark.points)
            line.insert(0, _say("own points", points=points, most=self._worth(rules)))
        elif mark.raw is not None:
            line.append(_say("own final", score=mark.raw))
        return line + [_say("own may change")] * self._may_change(rules, mark)

    def _how(self, rules: TaskRules, mark: Mark, home: str) -> Iterator[Line]:
        book, table = self._book, self._table
        if made := mark.hand_in:
            yield [_say(f"own counts {self._why(rules, made)}", number=made.receipt.number)]
        if book.overruled(rules.key, home):
            yield [_say("own overruled", score=mark.raw)]
        if mark.raw is None or mark.is_for_the_whole:
            return
        given = latest_marks(book, rules, home)
        every = zip(table.scales[rules.key], raws_of(mark), mark.parts or [None], strict=False)
        for scale, raw, part in every:
            line = [_verbatim(part.name)] if part else []
            line += [_say("flag overruled")] * bool(part and part.is_overruled)
            points = table.printed((part or mark).points)
            yield [*line, *_arithmetic(scale, raw, points, is_a_mark=rules.is_marked_by_hand)]
            if scale.best is not None and raw is not None and scale.share(raw):
                yield [_say("own top rose", target=scale.target)]
            if comment := given.get(part.name if part else WHOLE, {}).get("comment"):
                yield [_say("own comment", comment=comment)]
        if len(mark.parts) > 1:
            added = " + ".join(table.printed(part.points) for part in mark.parts)
            yield [_verbatim(f"{added} = {table.printed(mark.points)}")]

    def _why(self, rules: TaskRules, made: HandIn) -> str:
        """Why this is the hand-in that counts."""
        book, home = self._book, made.receipt.home
        if made.is_frozen:
            return "frozen"
        if made is book.ruled(*made.whose):
            return "jury"
        if len(book.made(*made.whose)) == 1:
            return "only"
        if len(book.summary(rules, home).finalists) > 1:
            return "final"
        if made in book.all_chosen(rules, home):
            return "chosen"
        if rules.counts == LAST or made.verdict(rules) != Verdict.SCORED:
            return "last"
        return "scored" if score_in(rules, made.result(rules), LIVE) is None else "live"

    def _attempt(self, rules: TaskRules, made: HandIn, mark: Mark) -> OwnAttempt:
        lines, number = list[Line](), made.receipt.number
        if number:
            live = attempt(self._book, rules, made, ())
            failure = _ending(live.verdict, live.error, live.cell)
            lines.append([_say("own live", score=live.live)] if live.live else failure)
            lines += [[_verbatim(live.message)]] if live.message else []
        if self._has_points and not rules.is_marked_by_hand and (final := made.final(rules).result):
            ending = _ending(final["verdict"], final.get("error"), final.get("cell"))
            # With parts, the points depend on the table, and `how` has them.
            if not rules.parts and (score := score_in(rules, final, FINAL)) is not None:
                lines.append([_say("own final", score=score)])
            elif not number or final is not made.result(rules):
                lines.append([_say("own final run"), *ending])
        heading = _say("number", number=number) if number else _say("flag frozen home")
        return OwnAttempt(
            at=made.at,
            heading=[heading, _verbatim(made.receipt.sha256[:8])],
            counts=self._has_points and made is mark.hand_in,
            lines=lines,
        )

    def _worth(self, rules: TaskRules) -> float:
        return worth(rules, self._table.rulebook.rounding)

    def _may_change(self, rules: TaskRules, mark: Mark) -> bool:
        return not mark.is_settled or rules.key in self._moving


def _arithmetic(scale: Scale, raw: float | None, points: str, *, is_a_mark: bool) -> Line:
    """How a raw score became points."""
    most, baseline, top = float(scale.most), scale.baseline, scale.top
    if raw is None:
        return [_say("own no score")]
    if is_a_mark and (baseline, top) == (0, most):
        return [_say("own mark", score=raw, most=most)]
    if not (share := scale.share(raw)):
        return [_say("own below", score=raw, baseline=baseline)]
    if share >= 1:
        return [_say("own above", score=raw, top=top, points=points)]
    sum = f"{calculation(scale, raw)} = {points}"
    return [_say("own between", score=raw, baseline=baseline, top=top, sum=sum)]


def _ending(verdict: str, error: str | None, cell: int | None) -> Line:
    where = [_say("in cell", cell=cell)] if cell else []
    return [_say(f"verdict {verdict}"), *([_verbatim(error)] if error else []), *where]


def _say(word: str, /, **values: object) -> Phrase:
    texts = {name: figure(it) if isinstance(it, float) else str(it) for name, it in values.items()}
    return Phrase(word=word, values=texts)


def _verbatim(text: str) -> Phrase:
    return _say("as it is", text=text)
