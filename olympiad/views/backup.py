"""What a restore did, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from olympiad.prose import counted, in_order, listed, local, printable

_MOST_PATHS = 5


def lines(done: Mapping[str, Any], timezone: str) -> Iterator[str]:
    for seat in in_order(done["seats"]):
        each = done["seats"][seat]
        if each["snapshot"]:
            taken = local(each["snapshot"], timezone)
            yield f"{seat}: {counted(each['files'], 'file')}, as of {taken}"
        else:
            yield f"{seat}: nothing in the copy"
        if each["renamed"]:
            paths = listed(map(printable, each["renamed"]), _MOST_PATHS)
            yield f"  written since the loss, and kept as: {paths}"
        for path, why in list(each["missing"].items())[:_MOST_PATHS]:
            yield f"  NOT BACK: {printable(path)} ({why})"
        if (more := len(each["missing"]) - _MOST_PATHS) > 0:
            yield f"  NOT BACK: {more} more"
    if dropped := done["dropped"]:
        yield f"The clock is the copy's. Dropped: {counted(dropped, 'order')} given to the new one."
