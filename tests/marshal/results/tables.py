"""Tables from bare scores. Everyone's seat is called as their home is."""

from olympiad.marshal.results.model.marks import Mark
from olympiad.marshal.results.model.rulebook import Category, Medal, Rulebook
from olympiad.marshal.results.model.table import Entrant, tabulate
from olympiad.marshal.tasks.model.task_rules import TaskRules

MEDALS = Medal("gold", share="1/12"), Medal("silver", share="1/4"), Medal("bronze", share="1/2")
GUEST = Category(is_official=False)


def task(name="one", round="day-1", **settings):
    """By default, a raw score from 0 to 100 is worth as many points."""
    return TaskRules(round, name, **{"baseline": 0, "target": 100} | settings)


def table(tasks, scores, disqualified=(), **rules):
    """`scores` has a list for each entrant, or a bare score if there is one task."""
    if isinstance(tasks, TaskRules):
        tasks, scores = [tasks], {home: [score] for home, score in scores.items()}
    entrants = [
        Entrant(home, home, [*map(Mark.of, tasks, own)], home in disqualified)
        for home, own in scores.items()
    ]
    return tabulate(tasks, entrants, Rulebook(**rules))


def column(made, name):
    return {row.home: getattr(row, name) for row in made.rows}
