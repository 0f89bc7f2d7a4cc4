"""Results that stand again, because their task was put back to an earlier version. Pure.

Nothing is graded then, so the hand-in's own history does not show it: its last entry is a result
that no longer counts.
"""

from collections.abc import Iterator

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.hand_in import HandIn, set_of
from olympiad.marshal.grading.model.round_record import RulesRecorded
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.tasks.model.task_rules import TaskRules


def put_back(book: Gradebook, rules: TaskRules, made: HandIn) -> Iterator[tuple[Entry, Entry]]:
    """Each such result of a hand-in, with the correction that brought it back."""
    changes = (it for it in book.rounds[rules.round].changes if RulesRecorded.matches(it))
    corrections = [it for it in changes if it["task"] == rules.name]
    for run, result in made.gradings(rules) if corrections and not rules.is_marked_by_hand else ():
        if not result:
            continue
        data_set, history = set_of(result), made.history_on(set_of(result))
        digests = {(it or result)["digest"] for it in (run, result)}
        later = (it for it in history[history.index(result) + 1 :] if "digest" in it)
        if not (others := [it for it in later if it["digest"] not in digests]):
            continue
        since = (it for it in corrections if it["at"] > others[-1]["at"])
        for correction in since:
            then = TaskRules.read(correction["rules"]).digests(data_set)
            if digests <= {then.data, then.scorer}:
                yield result, correction
                break
