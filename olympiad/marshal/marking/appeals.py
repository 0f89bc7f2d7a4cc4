"""The steward's answers about appeals: making one, answering it, and listing them for the jury."""

from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.seen import id_of
from olympiad.marshal.grading.model.gradebook import Whose
from olympiad.marshal.marking.model.appeals import OUTCOMES, Appeal, appeals_in, may_appeal
from olympiad.marshal.marking.model.entries import AppealAnswered, Appealed
from olympiad.marshal.marking.model.replies import Answered, AppealLine
from olympiad.marshal.marking.model.requests import AnswerAppeal, MakeAppeal
from olympiad.marshal.messages.model.text import LONGEST_QUESTION, as_written
from olympiad.marshal.storage import share


class Appeals:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._book = lookup, lookup.book

    def make(self, request: MakeAppeal) -> None:
        lookup, book = self._lookup, self._book
        rules, started = lookup.task(request.task, request.round)
        who = request.seat if request.by else share.place_of(request.seat, lookup.state).home
        home, text = lookup.home(who, started), as_written(request.text, LONGEST_QUESTION)
        with book.lock:
            if book.journal.get(id := id_of(request)):
                return
            earlier = self._of((rules.key, home))
            if len(earlier) != request.seen:
                raise Outdated("appealed meanwhile", "an appeal has come in meanwhile")
            if not (request.by or may_appeal(earlier)):
                raise Declined("no more appeals", "no further appeal can be made in this task")
            seat, (round, task) = book.rounds[started.name].seats[home], rules.key
            appeal = Appealed(
                seat=seat, home=home, round=round, task=task, text=text, by=request.by
            )
            book.write(appeal, id)

    def answer(self, request: AnswerAppeal) -> None:
        book, text = self._book, as_written(request.text, LONGEST_QUESTION)
        if not (made := book.journal.get(request.appeal)) or not Appealed.matches(made):
            raise Refused("there is no such appeal")
        if request.outcome not in OUTCOMES:
            raise Refused(f"an appeal is {' or '.join(OUTCOMES)}")
        with book.lock:
            if book.journal.get(id := id_of(request)):
                return
            every = self._of(((made["round"], made["task"]), made["home"]))
            last = next(each.answer for each in every if each.made["id"] == request.appeal)
            if last and last["id"] != request.seen:
                why = f"{last['by']} has answered it meanwhile"
                raise Outdated("appeal answered meanwhile", why, by=last["by"])
            about = {name: made[name] for name in ("seat", "home", "round", "task")}
            said = {"appeal": request.appeal, "outcome": request.outcome, "text": text}
            book.write(AppealAnswered(**about, **said, by=request.by), id)

    def lines(self, whose: Whose) -> list[AppealLine]:
        return [*map(_line, self._of(whose))]

    def every(self) -> dict[str, AppealLine]:
        with self._book.lock:
            return {line["id"]: line for whose in self._book.appeals for line in self.lines(whose)}

    def _of(self, whose: Whose) -> list[Appeal]:
        return appeals_in(self._book.appeals.get(whose, ()))


def _line(appeal: Appeal) -> AppealLine:
    made, last = appeal
    return AppealLine(
        id=made["id"],
        at=made["at"],
        seat=made["seat"],
        home=made["home"],
        round=made["round"],
        task=made["task"],
        text=made["text"],
        by=made.get("by"),
        answer=Answered(
            id=last["id"], at=last["at"], by=last["by"], outcome=last["outcome"], text=last["text"]
        )
        if last
        else None,
    )
