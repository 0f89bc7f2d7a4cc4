"""How much of the share one seat's hand-ins and runs of one task may take. Pure.

`plan` counts the budgets. The steward allows more while the share has room to spare, and less when
the share is smaller than `plan` asked for.
"""

from olympiad.marshal.tasks.model.task_rules import TaskRules

_MIB = 2**20
LARGEST_RUN = 288 * _MIB
"""An output, an executed notebook and a log, as olympiad/runner/keep_output.py caps them."""
SMALL_HAND_IN = 4 * _MIB
"""A hand-in of up to this size is taken even past the budget."""
_LARGE_HAND_INS = 10


def for_hand_ins(rules: TaskRules) -> int:
    """Room for ten hand-ins of the largest size, or for fewer if the task allows fewer."""
    return min(rules.attempts, _LARGE_HAND_INS) * rules.size


def for_runs(rules: TaskRules) -> int:
    """Room for the run that counts, and for one that may replace it."""
    return 2 * LARGEST_RUN if rules.run else 0


def planned_for_hand_ins(rules: TaskRules) -> int:
    small = rules.attempts * SMALL_HAND_IN
    return min(rules.attempts * rules.size, for_hand_ins(rules) + small) if rules.submit else 0


def allowance(budget: int, *, free: int, homes: int, claimants: int) -> int:
    """The bytes that one seat may hold for one task just now.

    That is its budget, or an equal part of the room that would be left if all `homes` were full.
    It is never over a quarter of what is `free`, so that no seat can take the last of the share.
    """
    return min(max(budget, (free - homes) // max(1, claimants)), free // 4)
