"""The results, worked out again from collections. It needs no cluster."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from olympiad.config.people.categories import categories
from olympiad.config.people.seating import Person
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.without_a_hall import Contest
from olympiad.config.tasks.scoring_rules import read_scoring_rules
from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.standings import rounds_in_the_total, rounds_with_other_rules
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.journal.model.round_log import last_clock
from olympiad.marshal.results.model.rulebook import Rulebook
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import listed, local
from olympiad.staff.collect.manifest import WORK, Entrant
from olympiad.staff.collect.names import portable
from olympiad.staff.results import cautions, unrecorded
from olympiad.staff.results.collected import Collected
from olympiad.staff.results.folders import HANDED_IN
from olympiad.staff.results.from_journal import Record
from olympiad.staff.results.table import Heading, Results


def rank(
    collected: Collected,
    contest: Contest,
    *,
    rounds: Sequence[str] = (),
    anonymous: Keyring | None = None,
) -> Results:
    """The table of those rounds or, if none is named, of all collected but those for practice."""
    record, last = record_in(collected, contest), collected.collections[-1].manifest
    have = [each.manifest.round for each in collected.collections]
    if lacking := [name for name in rounds if name not in have]:
        raise BadInput(f"--round: --from names no collection of {listed(lacking)}")
    if not (graded := [each for each in record.graded if each.name in have]):
        raise BadInput(
            "the collections have no graded task. To rank their entrants by marks of your own, add "
            "--scores FILE"
        )
    chosen = record.chosen(rounds) if rounds else rounds_in_the_total(record.book, graded)
    settings = contest.settings
    is_recorded = any(record.book.rounds[each.name].rulebook for each in chosen)
    has_rules = bool(settings.results.model_fields_set - {"columns"})
    rulebook = _rulebook(contest) if has_rules and not is_recorded else None

    about, people = Heading(last.event, last.timezone), people_in(collected, contest)
    results = record.results(about, chosen, people, anonymous, rulebook)
    results.choose_columns(settings.results.columns, settings.seats.roster_columns.details)
    results.cautions += collected.damage()
    when = local(record.now, about.timezone)
    results.source = f"This goes by {collected.journal}, which knows of nothing after {when}."
    unfinished = cautions.of_rounds(results, record.clock)
    results.cautions += (f"as of {when}, {each}, and collect again" for each in unfinished)
    results.cautions += cautions.of_the_table(results)
    if has_rules and is_recorded and _has_other_rules(results, contest):
        results.remarks.append(
            "olympiad:results differs from the rules in the journal, which this table follows. To "
            "try other rules, give its results.csv to --scores."
        )
    others = (it.name for it in record.graded if it.name not in have)
    if not rounds and (left := [it for it in others if not _is_practice(it, record, contest)]):
        results.remarks.append(
            f"The table leaves out {listed(left)}; add its collection to --from."
        )
    return results


def record_in(collected: Collected, contest: Contest) -> Record:
    """What the latest journal says, with a record for each round that it has none of."""
    book, clock = Gradebook(entries := collected.chain.entries), last_clock(entries)
    manifests = {each.manifest.round: each.manifest for each in collected.collections}
    if lost := manifests.keys() - {None, *(each.name for each in clock.started_rounds)}:
        raise OlympiadError(f"{collected.journal} is damaged: it lacks the start of {listed(lost)}")
    for started in clock.started_rounds:
        if (name := started.name) in manifests and book.rounds[name].practice is None:
            tasks = [it for it in read_scoring_rules(contest.folder, ()) if it.round == name]
            given = started, manifests[name], tasks, book, entries
            for entry in [*unrecorded.record_of(*given, is_practice=name in contest.practice)]:
                book.add(entry.stored() | {"id": "", "at": started.last})
    return Record(book, clock, collected.until)


def people_in(collected: Collected, contest: Contest) -> dict[str, Person]:
    """The people in the collections and the seating file, by home.

    The seating file wins, since names may have been corrected. If the stack file lists the details
    to show, people have only those. If it does not, no details are taken from collections of
    earlier releases, which included private columns of the roster.
    """
    details, people = contest.settings.seats.roster_columns.details, {}
    for manifest in (each.manifest for each in collected.collections):
        for seat, one in manifest.entrants.items():
            home, kept = one.home or seat, one.details if manifest.details_chosen or details else {}
            people[home] = Person.model_construct(
                name=one.name or "", seat=0, home=home, details=kept
            )
    people |= contest.people()
    return people if details is None else {h: one.showing(details) for h, one in people.items()}


def add_files(collected: Collected, results: Results, jury: Path) -> None:
    """Copy each hand-in that counts. One that is not as it was collected is warned of."""
    homes = {
        (each.manifest.round, entrant.home): (each.folder / called, entrant)
        for each in collected.collections
        for called, entrant in each.manifest.entrants.items()
    }
    damaged = []
    for row in results.rows:
        for rules, mark in results.marks(row):
            if mark.hand_in and (found := homes.get((rules.round, row.home))):
                folder, entrant = found
                stored = dict(_files_of(mark.hand_in, rules, entrant))
                for name, safe in portable(stored).items():
                    source, file = folder / stored[name], entrant.files[stored[name]]
                    target = jury / results.folder(row, rules) / HANDED_IN / safe
                    if not _copied(source, target, file.sha256, within=folder):
                        damaged.append(target.relative_to(jury) if results.anonymous else source)
    if damaged:
        results.cautions.append(f"missing or damaged: {listed(damaged, 3)}; see `olympiad verify`")


def _files_of(made: HandIn, rules: TaskRules, entrant: Entrant) -> Iterator[tuple[str, str]]:
    """Each file's name in the hand-in, and its path in the entrant's folder."""
    area = WORK if made.is_frozen else HAND_INS
    start = f"{rules.name}/" + f"{made.receipt.number}/" * (not made.is_frozen)
    for path, file in entrant.files.items():
        name = file.original.removeprefix(start)
        is_there = name != file.original and path.startswith(f"{area}/")
        if is_there and (not made.is_frozen or rules.select([name])):
            yield name, path


def _copied(source: Path, target: Path, sha256: str, *, within: Path) -> bool:
    """Copy a file out of a collection, and return whether it has that checksum.

    A collection may come from anyone, so a path that leads outside `within` is not followed.
    """
    if not (source.is_file() and source.resolve().is_relative_to(within.resolve())):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    return checksum(shutil.copyfile(source, target)) == sha256


def _is_practice(round: str, record: Record, contest: Contest) -> bool:
    recorded = record.book.rounds[round].practice
    return round in contest.practice if recorded is None else recorded


def _rulebook(contest: Contest) -> Rulebook:
    rules, roster = contest.settings.results, contest.settings.seats.roster
    if not (rules.divisions or rules.unofficial):
        return rules.rulebook({})
    if not roster:
        raise BadInput("results.divisions and results.unofficial need seats.roster")
    rows = {one.home: row for row, one in contest.contestants().items()}
    return rules.rulebook(categories(rules, rows, roster))


def _has_other_rules(results: Results, contest: Contest) -> bool:
    """Whether the stack file's rulebook differs from the one on record.

    A roster that cannot be read is no error here, since it may have been deleted and the table does
    not need it.
    """
    wanted = contest.settings.results.rulebook({})
    with suppress(BadInput):
        wanted = _rulebook(contest)
    return bool(rounds_with_other_rules(results.book, results.rounds, wanted))
