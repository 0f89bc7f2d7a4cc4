"""Which people have each statement in their own language, for `plan`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from olympiad.config.languages.language_files import built_in
from olympiad.config.languages.language_names import english_name
from olympiad.config.languages.translation_record import Standing
from olympiad.config.languages.translations import Statement
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.marshal.web.model.language_codes import best_match, is_private
from olympiad.marshal.web.model.phrasebook import ENGLISH
from olympiad.prose import counted, listed


def as_json(plan: Plan) -> dict[str, Any]:
    statements = [
        {
            "round": each.task[0],
            "task": each.task[1],
            "versions": [
                {"path": it.path, "language": it.language, "official": it.is_official}
                for it in each.versions
            ],
            "lacking": [seat.id for seat in plan.lacking(each)],
            "behind": each.names(Standing.BEHIND),
            "older": each.names(Standing.OLDER),
        }
        for each in plan.statements
        if each.translations or plan.spoken
    ]
    return {"languages": sorted(plan.languages), "statements": statements}


def lines(plan: Plan) -> list[str]:
    """The lines of the section on languages. An event that uses none has no such section."""
    found = list(_of_pages(plan))
    alike = defaultdict[tuple[str, ...], list[str]](list)
    for each in plan.statements:
        if each.translations or plan.spoken:
            alike[tuple(_of_statement(plan, each))].append(each.label)
    for (count, *details), tasks in alike.items():
        found += [f"  {', '.join(tasks)}: {count}", *details]
    return found


def _of_pages(plan: Plan) -> Iterator[str]:
    every = len(built_in()[ENGLISH])
    for code, texts in plan.languages.items():
        how = "reworded" if code in built_in() else "translated"
        yield f"  Pages in {english_name(code)}: {len(texts)} of {every} texts {how}"
    pages = {*built_in(), *plan.languages}
    lacking = {it for it in plan.spoken.values() if not (is_private(it) or best_match([it], pages))}
    if lacking:
        yield f"  No pages in {listed(sorted(map(english_name, lacking)))}"


def _of_statement(plan: Plan, statement: Statement) -> Iterator[str]:
    yield counted(len({each.name for each in statement.translations}), "translation")
    speakers = defaultdict[str, list[Seat]](list)
    for seat in (each for each in plan.seats if each.language and each.spec.timed):
        speakers[seat.language].append(seat)
    for code, seats in sorted(speakers.items()):
        who, version = listed(f"{it.id} {it.name}" for it in seats), statement.version_for(code)
        if not version:
            which = "of their own" if is_private(code) else f"in {english_name(code)}"
            yield f"    none {which}: {who}"
        elif version.language not in (code, code.partition("-")[0]):
            yield f"    {version.name or 'the official one'} stands in for {code}: {who}"
    for standing, heading in ((Standing.BEHIND, "behind"), (Standing.OLDER, "dated earlier")):
        if names := statement.names(standing):
            yield f"    {heading}: {', '.join(names)}"
