"""What a restore did, in words."""

from collections.abc import Iterator, Sequence

from olympiad.marshal.hall.model.protocol import GRADING_FOLDER, HAND_INS, RUNS
from olympiad.marshal.recovery.model.requests import RestoredShare
from olympiad.prose import counted, in_order, listed, local, printable

_MOST_PATHS = 5


def lines(done: RestoredShare, left_out: Sequence[str], timezone: str) -> Iterator[str]:
    for seat in in_order(done.seats):
        each = done.seats[seat]
        if each.snapshot:
            taken = local(each.snapshot, timezone)
            yield f"{seat}: {counted(each.files, 'file')}, as of {taken}"
        else:
            yield f"{seat}: nothing in the copy"
        if each.renamed:
            paths = listed(map(printable, each.renamed), _MOST_PATHS)
            yield f"  written since the loss, and kept as: {paths}"
        for path, why in list(each.missing.items())[:_MOST_PATHS]:
            yield f"  NOT BACK: {printable(path)} ({why})"
        if (more := len(each.missing) - _MOST_PATHS) > 0:
            yield f"  NOT BACK: {more} more, which --json lists"
    yield from _left_out(left_out)
    if dropped := done.dropped:
        yield f"The clock is the copy's. Dropped: {counted(dropped, 'order')} given to the new one."


def _left_out(paths: Sequence[str]) -> Iterator[str]:
    """What a default copy had no room for, besides the homes' files."""
    if "tasks" in paths:
        yield "NOT BACK: the tasks. Nothing is handed out, taken or graded until `olympiad push`."
    for folder, noun, consequence in (
        (HAND_INS, "hand-in", "A score that one had stands, but it cannot be graded again"),
        (RUNS, "run", "Their scores stand, and one that has to be scored is run again"),
    ):
        start = f"{GRADING_FOLDER}/{folder}/"
        if names := [printable(p.removeprefix(start)) for p in paths if p.startswith(start)]:
            which = f"{counted(len(names), noun)} ({listed(names, _MOST_PATHS)})"
            yield f"NOT BACK: the files of {which}. {consequence}."
