"""The report: a page for the hall and one for each seat, made from a collection alone."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from olympiad.errors import BadInput, OlympiadError, file_errors
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.timeline import Timeline, length
from olympiad.staff.collect.exchanges import exchanges_of
from olympiad.staff.collect.manifest import JOURNAL, Manifest
from olympiad.staff.collect.names import portable
from olympiad.staff.collect.restores import late_restores, restore_flag
from olympiad.staff.collect.templates import templates
from olympiad.staff.collect.verify import require_outside_collections, verify

_OUR_PAGES = b'<p class="quiet">From the collection of '
"""Every release has put these words on each page, so they show which files may be replaced."""


@dataclass(frozen=True)
class Report:
    seats: dict[str, Timeline]
    cautions: list[str]
    """The reasons why the report's times may be wrong."""


def make_report(collection: Path, folder: Path) -> Report:
    """Write a collection's report.

    It replaces an earlier report in that folder, and no other file.
    """
    if (checked := verify(collection)).faults:
        calm = "\nNothing that was collected has changed; move that away" * checked.is_intact
        raise OlympiadError(f"{collection} does not verify: {checked.faults[0]}{calm}")
    if (manifest := Manifest.read(collection)).anonymous:
        raise BadInput("an anonymous collection has no journal; collect again without --anonymous")
    require_outside_collections(folder)

    entries = journal.examine((collection / JOURNAL).read_bytes()).entries
    hall = Timeline(entries, manifest.round, manifest.collected)
    seats = {seat: hall.of(entrant.home) for seat, entrant in manifest.entrants.items()}
    cautions = list(checked.damage)
    if manifest.round and not hall.log.started_rounds:
        cautions.append(f"{JOURNAL}: lacks the start of {manifest.round}, so no time is counted")
    for seat, entrant in manifest.entrants.items():
        entrant.details = entrant.details if manifest.details_chosen else {}
        # The first release did not flag late restores, so they are added here.
        late = map(restore_flag, late_restores(seats[seat]))
        entrant.flags += [flag for flag in late if flag not in "".join(entrant.flags)]

    report = Report(seats, cautions)
    with file_errors(f"cannot write to {folder}"):
        _replace(folder, _pages(collection, manifest, checked.receipt, hall, report))
    return report


def _pages(
    collection: Path, manifest: Manifest, receipt: str, hall: Timeline, report: Report
) -> dict[str, str]:
    moments = [
        at for each in (hall, *report.seats.values()) for span in each.working for at in span
    ]
    files = portable(f"{seat}.html" for seat in report.seats)
    pages = templates(manifest.timezone)
    pages.filters["seconds"] = length
    pages.filters["shallowest_first"] = partial(sorted, key=lambda path: path.count("/"))
    pages.globals |= {"manifest": manifest, "receipt": receipt, "files": files, "report": report}
    pages.globals |= {"first": min(moments, default=0), "last": max(moments, default=1)}
    texts = {"index.html": pages.get_template("hall.html").render(hall=hall)}
    for seat, timeline in report.seats.items():
        exchanges = exchanges_of(collection / seat, entrant := manifest.entrants[seat])
        texts[files[f"{seat}.html"]] = pages.get_template("seat.html").render(
            seat=seat, timeline=timeline, entrant=entrant, exchanges=exchanges
        )
    return texts


def _replace(folder: Path, pages: dict[str, str]) -> None:
    # The folder is private, since a report says who was ill or suspected.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    held = {path: path.read_bytes() for path in folder.glob("*.html") if path.is_file()}
    older = {path for path, page in held.items() if _OUR_PAGES in page}
    if foreign := sorted(p for p in held.keys() - older if held[p] and p.name in pages):
        raise BadInput(f"{foreign[0]} is not a report's page; choose another folder with -o")
    for path in older:
        path.unlink()
    for name, text in pages.items():
        try:
            (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
        # A half-written page would not be recognised as ours, and could not be replaced.
        except OSError:
            (folder / name).unlink(missing_ok=True)
            raise
