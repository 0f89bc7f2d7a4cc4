"""How much of the share one seat's hand-ins and runs of one task may take. Pure.

`plan` counts the budgets. The steward allows more while the share has room to spare, and less when
the share is smaller than `plan` asked for.
"""

from olympiad.marshal.tasks.model.task_rules import TaskRules

_MIB = 2**20
_RECORDS = 32 * _MIB
"""An executed notebook and a log, as olympiad/runner/keep_output.py caps them."""
SMALL_HAND_IN = 4 * _MIB
"""A hand-in of up to this size is taken even past the budget."""
_LARGE_HAND_INS = 10


def can_be_tried(rules: TaskRules) -> bool:
    """Whether there is anything to do on public data."""
    return rules.is_run or bool(rules.public_program)


def for_hand_ins(rules: TaskRules) -> int:
    """Room for ten hand-ins of the largest size, or for fewer if the task allows fewer."""
    return min(rules.attempts, _LARGE_HAND_INS) * rules.size


def largest_run(rules: TaskRules) -> int:
    """The most that one run leaves on the share. A judge needs no output to be kept."""
    return _RECORDS + (0 if rules.has_a_judge else rules.output_size)


def for_runs(rules: TaskRules) -> int:
    """Room for the run that counts, and for one that may replace it or give its final score."""
    return 2 * largest_run(rules) if rules.is_run else 0


def planned_for_hand_ins(rules: TaskRules) -> int:
    """The budget, the small hand-ins past it, and the files of the latest trial."""
    small = rules.attempts * SMALL_HAND_IN
    hand_ins = min(rules.attempts * rules.size, for_hand_ins(rules) + small)
    return hand_ins + rules.size * can_be_tried(rules) if rules.submit else 0


def allowance(budget: int, *, free: int, homes: int, claimants: int) -> int:
    """The bytes that one seat may hold for one task just now.

    That is its budget, or an equal part of the room that would be left if all `homes` were full.
    It is never over a quarter of what is `free`, so that no seat can take the last of the share.
    """
    return min(max(budget, (free - homes) // max(1, claimants)), free // 4)
