"""A table's rules, its cut-offs and each entrant's points, in sentences. Pure."""

from collections.abc import Iterable, Iterator

from olympiad.marshal.results.model.marks import Mark, raws_of
from olympiad.marshal.results.model.points import Scale, worth
from olympiad.marshal.results.model.rulebook import Medal
from olympiad.marshal.results.model.table import (
    ABSENT,
    DISQUALIFIED,
    UNOFFICIAL,
    CutOff,
    Standing,
    Table,
)
from olympiad.marshal.tasks.model.task_rules import BEST, LAST, TaskRules

_WHY_UNRANKED = {
    ABSENT: "Someone who was absent has no rank.",
    DISQUALIFIED: "Someone who is disqualified has no rank.",
    UNOFFICIAL: "An unofficial entrant has no rank or medal.",
}


def rules_used(table: Table) -> str:
    """The rules by which the table was ranked, as one short paragraph."""
    rulebook, said = table.rulebook, [*_what_counted(table)]
    if table.is_scaled:
        places = _counted(rulebook.decimals, "decimal place", "decimal places")
        how = places if rulebook.decimals else "a whole number"
        how += "" if rulebook.rounds_floats else ", with halves going up"
        said.append(
            f"The points of each task or part are rounded once, to {how}, and a total is their sum."
        )
    elif len(table.tasks) == 1:
        said.append(f"The ranks follow the raw score, and {table.tasks[0].better} is better.")
    if table.tie_breaks:
        breaks = ", then in ".join(table.tie_breaks)
        said.append(f"A tie is broken by the points in {breaks}; those still level share a rank.")
    else:
        said.append("Equal totals share a rank.")
    if rulebook.divisions:
        said.append(f"The divisions, by {rulebook.divisions}, are ranked apart.")
    if any(row.unranked == UNOFFICIAL for row in table.rows):
        said.append("Unofficial entrants are listed, but take no rank or medal from anyone.")
    if rulebook.medals:
        reaches = _joined(f"{medal.name} reaches {_reach(medal)}" for medal in rulebook.medals)
        said.append(f"Of those ranked, {reaches}; all who tie at a cut-off get the better award.")
    return " ".join(said)


def task_rules_used(table: Table, rules: TaskRules) -> list[str]:
    """A sentence on each of the task's scales."""
    return [
        f"{name}: 0 points at a raw score of {figure(scale.baseline)}, and "
        f"{figure(table.rulebook.rounding.of(scale.most))} at {_top(rules, scale)}."
        for name, scale in _named_scales(table, rules)
    ]


def cut_offs(table: Table) -> list[str]:
    """A sentence on where each medal ended, in each division."""
    return [_cut_off(table, each) for each in table.cut_offs]


def how_points_were_reached(table: Table, rules: TaskRules, mark: Mark) -> list[str]:
    """The arithmetic of one mark of the table. It names nobody else."""
    printed = table.printed
    if mark.raw is None:
        zero = ", so 0 points" if table.scales[rules.key] else ""
        return [f"No score ({mark.verdict}){zero}."]
    if not table.scales[rules.key]:
        return [f"The raw score is {figure(mark.raw)}. The task has no scale of points."]
    if mark.is_for_the_whole:
        return [f"{printed(mark.points)} points were given for the task as a whole."]
    points = [part.points for part in mark.parts] or [mark.points or 0.0]
    every = zip(table.scales[rules.key], raws_of(mark), points, strict=True)
    lines = [_arithmetic(table, rules, *each) for each in every]
    if not mark.parts:
        return [f"{lines[0][0].upper()}{lines[0][1:]}."]
    added = " + ".join(map(printed, points))
    most = figure(worth(rules, table.rulebook.rounding))
    return [
        *(f"{part.name}: {line}." for part, line in zip(mark.parts, lines, strict=True)),
        f"Together, {added} = {printed(mark.points)} points of {most}.",
    ]


def how_rank_was_reached(table: Table, row: Standing) -> list[str]:
    """The sum that gives one entrant's total, and their rank and medal. It names nobody else."""
    points = [table.printed(mark.points) for mark in row.marks if mark.points is not None]
    said = [f"Total: {' + '.join(points)} = {table.printed(row.total)}."] * (len(points) > 1)
    if row.unranked or not row.rank:
        return [*said, _WHY_UNRANKED[row.unranked]] if row.unranked else said
    rivals = [each for each in table.rows if each.rank and each.division == row.division]
    others = sum(each.rank == row.rank for each in rivals) - 1
    where = table.rulebook.within(row.division)
    shared = f", shared with {_counted(others, 'other', 'others')}" if others else ""
    said.append(f"Rank {row.rank} of {len(rivals)}{where}{shared}.")
    if any(each.total == row.total and each.rank != row.rank for each in rivals):
        breaks = zip(table.tie_breaks, row.tie_breaks, strict=True)
        own = _joined(f"{table.printed(points)} in {name}" for name, points in breaks)
        said.append(f"A tie on the total was broken by these points: {own}.")
    return [*said, f"Award: {row.medal}."] if row.medal else said


def calculation(scale: Scale, raw: float) -> str:
    """The points of a raw score between the baseline and the top, as a sum to work out."""
    gain, span = (_difference(end, scale.baseline) for end in (raw, scale.top))
    return f"{figure(float(scale.most))} \N{MULTIPLICATION SIGN} {gain} / {span}"


def figure(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def _what_counted(table: Table) -> Iterator[str]:
    """Yield sentences that say which hand-in counts in each task.

    A task with no hand-ins, such as one whose scores came from a sheet, is left out.
    """
    by_rule: dict[str, list[str]] = {}
    for at, rules in enumerate(table.tasks):
        if any(row.marks[at].hand_in for row in table.rows):
            by_rule.setdefault(_what_counts(rules), []).append(_name(table, rules))
    for rule, names in by_rule.items():
        where = "" if len(names) == len(table.tasks) else f" in {_joined(names)}"
        yield f"What counts{where} is {rule}."


def _what_counts(rules: TaskRules) -> str:
    if rules.counts == LAST:
        return "the last hand-in"
    if rules.counts == BEST:
        return "the hand-in with the best final score"
    if rules.choose > 1:
        better = "better" if rules.choose == 2 else "best"
        return f"the {better} of {rules.choose} chosen hand-ins, by final score"
    otherwise = "the last" if rules.is_marked_by_hand else "the one with the best live score"
    return f"the chosen hand-in, or else {otherwise}"


def _arithmetic(
    table: Table, rules: TaskRules, scale: Scale, raw: float | None, points: float
) -> str:
    if raw is None:
        return "no score, so 0 points"
    start, end = f"the raw score {figure(raw)}", f"{table.printed(points)} points"
    if not (share := scale.share(raw)):
        return f"{start} is no better than the baseline of {figure(scale.baseline)}, so {end}"
    if share >= 1:
        return f"{start} reaches {_top(rules, scale)}, so {end}"
    return f"{start} gives {calculation(scale, raw)} = {end}, as the top is {_top(rules, scale)}"


def _difference(one: float, other: float) -> str:
    low, high = sorted((one, other))
    sign = "+" if low < 0 else "\N{MINUS SIGN}"
    return f"({figure(high)} {sign} {figure(abs(low))})"


def _top(rules: TaskRules, scale: Scale) -> str:
    if scale.best is not None:
        return f"{figure(scale.best)}, the best contestant's score"
    return f"the target of {figure(scale.target)}" + ", which no contestant beat" * rules.relative


def _name(table: Table, rules: TaskRules) -> str:
    has_one_round = all(each.round == rules.round for each in table.tasks)
    return rules.name if has_one_round else "/".join(rules.key)


def _named_scales(table: Table, rules: TaskRules) -> Iterator[tuple[str, Scale]]:
    task = _name(table, rules)
    names = [f"{task}/{part.name}" for part in rules.parts] or [task]
    return zip(names, table.scales[rules.key], strict=False)


def _cut_off(table: Table, cut: CutOff) -> str:
    name = cut.medal.name + table.rulebook.within(cut.division)
    if not cut.awarded:
        return f"{name}: nobody, since everyone within its cut-off has a better award."
    said = f"{name}: {_counted(cut.awarded, 'person', 'people')}{_down_to(table, cut.lowest)}."
    said += f" The cut-off is at place {min(cut.places, cut.ranked)} of {cut.ranked}"
    tied = cut.taken_in - cut.places
    return said + (f", and a tie there takes in {tied} more." if tied > 0 else ".")


def _down_to(table: Table, total: float | None) -> str:
    """The words for a medal's lowest total, like `, down to a total of 71.50`.

    With no scale they give the raw score, which is the negated total if lower is better.
    """
    if total is None:
        return ""
    if table.is_scaled:
        return f", down to a total of {table.printed(total)}"
    return f", down to a raw score of {table.printed(table.tasks[0].sign * total + 0.0)}"


def _reach(medal: Medal) -> str:
    return f"at least the top {medal.share or medal.number}"


def _counted(number: int, one: str, several: str) -> str:
    return f"{number} {one if number == 1 else several}"


def _joined(phrases: Iterable[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last
