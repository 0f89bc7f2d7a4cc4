"""What a juror has seen of one entrant's work, so that no ruling is given blindly or twice."""

import hashlib
import uuid
from operator import itemgetter

from olympiad.marshal.api.model.request import Reply, Request
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import Rerun
from olympiad.marshal.grading.model.standings import mark
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.tasks.model.task_rules import TaskRules


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def id_of(request: Request[Reply]) -> str:
    """The id of a request's entry in the journal, by which a repeat is recognised.

    It is a digest of the whole request, so a corrected one is never taken for a repeat. A request
    with no `seen` gets a random id, since the same words may be meant twice.
    """
    return uuid.uuid4().hex if getattr(request, "seen", "") is None else f"jury-{digest(request)}"


def rulings_on(book: Gradebook, rules: TaskRules, home: str) -> list[Entry]:
    """Every ruling and mark on someone's work in a task, in their order."""
    whose = rules.key, home
    reruns = (it for made in book.hand_ins_of(whose) for it in made.history if Rerun.matches(it))
    others = (
        it for kind in (book.overrulings, book.countings, book.marks) for it in kind.get(whose, ())
    )
    return sorted({it["id"]: it for it in (*reruns, *others)}.values(), key=itemgetter("at"))


def state_of(book: Gradebook, rules: TaskRules, started: StartedRound, home: str) -> str:
    """A digest of someone's work in a task, which a ruling sends back as `seen`.

    It changes with each ruling, and whenever the hand-in that counts or its score does.
    """
    outcome, ids = (
        mark(book, rules, started, home),
        [it["id"] for it in rulings_on(book, rules, home)],
    )
    return digest(ids, outcome.hand_in and outcome.hand_in.id, outcome.verdict, outcome.raw)
