"""A page for the hall and one for each seat, each whole in itself, from a collection alone."""

from functools import partial
from pathlib import Path

import jinja2

from olympiad.contest.clock_face import local, span
from olympiad.errors import BadInput, OlympiadError
from olympiad.evidence.manifest import JOURNAL, Manifest
from olympiad.evidence.names import legible, portable
from olympiad.evidence.sentences import sentence
from olympiad.evidence.verify import verify
from olympiad.marshal import journal
from olympiad.marshal.timeline import Timeline, length


def write_report(collection: Path, folder: Path) -> dict[str, float]:
    """Returns the seconds that each seat lost."""
    if (checked := verify(collection)).faults:
        raise OlympiadError(f"{collection} does not verify: {checked.faults[0]}")
    if (manifest := Manifest.read(collection)).anonymous:
        raise BadInput("an anonymous collection has no journal; collect again without --anonymous")
    if folder.resolve().is_relative_to(collection.resolve()):
        raise BadInput("a report inside the collection would make it fail `verify`")

    entries = journal.read((collection / JOURNAL).read_bytes())
    hall = Timeline(entries, manifest.round, manifest.collected)
    seats = {
        seat: Timeline(entries, manifest.round, manifest.collected, entrant.home)
        for seat, entrant in manifest.entrants.items()
    }
    moments = [
        at for each in (hall, *seats.values()) for interval in each.working for at in interval
    ]
    files = portable(f"{seat}.html" for seat in seats)

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {"local": partial(local, timezone=manifest.timezone), "span": span}
    pages.filters |= {"seconds": length, "sentence": lambda entry: legible(sentence(entry))}
    pages.globals |= {"manifest": manifest, "receipt": checked.receipt, "files": files}
    pages.globals |= {"first": min(moments, default=0), "last": max(moments, default=1)}
    texts = {"index.html": pages.get_template("hall.html").render(hall=hall, seats=seats)}
    for seat, timeline in seats.items():
        page = pages.get_template("seat.html")
        texts[files[f"{seat}.html"]] = page.render(
            seat=seat, timeline=timeline, entrant=manifest.entrants[seat]
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
    return {seat: length(timeline.lost) for seat, timeline in seats.items()}
