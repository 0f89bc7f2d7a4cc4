"""Which of the jury's marks stand, and what they come to. Pure.

A mark belongs to the hand-in that was marked. If another one comes to count, that is still to be
marked, and the earlier marks stand again if the first one returns.
"""

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.hand_in import Graded
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.tasks.model.task_rules import TaskRules

TO_MARK, MARKED = "to mark", "marked"
"""The verdicts of work in a task that is marked by hand."""
NO_PAPER = "absent"
"""The mark, and the verdict, of someone who did not sit a task on paper."""
WHOLE = ""
"""The name of the one part of a task that has no parts."""


def part_names(rules: TaskRules) -> list[str]:
    """The names of the parts that each need a mark. A task with no parts has only `WHOLE`."""
    return [part.name for part in rules.parts] or [WHOLE]


def latest_marks(book: Gradebook, rules: TaskRules, home: str) -> dict[str, Entry]:
    """The last entry about each part of the work that counts, even if it withdrew a mark.

    A mark that was given while there was no hand-in is for the work in the frozen home, which the
    jury may have read in a collection.
    """
    given, counts = book.marks.get((rules.key, home), ()), book.counting(rules, home)
    ids = {counts.id if counts else None, *[None] * (not counts or counts.is_frozen)}
    return {it.get("part", WHOLE): it for it in given if it.get("hand_in") in ids}


def by_hand(book: Gradebook, rules: TaskRules, home: str) -> tuple[str, Graded] | None:
    """The verdict, and the marks in the form of a scorer's result. None if there is no work.

    What the jury has overruled needs no mark.
    """
    latest, names = latest_marks(book, rules, home), part_names(rules)
    scores = {name: latest[name]["score"] for name in names if name in latest}
    numbers = {name: score for name, score in scores.items() if not isinstance(score, str)}
    if not numbers and NO_PAPER in scores.values():
        return NO_PAPER, Graded()
    if not numbers and not book.counting(rules, home) and rules.submit:
        return None
    left = [it for it in names if not (it in numbers or book.overruled(rules.key, home, it))]
    verdict = TO_MARK if left and not book.overruled(rules.key, home) else MARKED
    result = {"final_parts": numbers} if rules.parts else {"final": numbers.get(WHOLE)}
    return verdict, Graded(None, {"verdict": verdict, **result})
