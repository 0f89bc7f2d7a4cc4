"""The templates in pages/, in which whatever is filled in stays text."""

from functools import partial

import jinja2

from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.prose import local
from olympiad.staff.collect.sentences import duration, lines


def templates(timezone: str) -> jinja2.Environment:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters |= {"local": partial(local, timezone=timezone), "duration": duration}
    pages.filters["lines"] = partial(lines, timezone=timezone)
    pages.tests["on_the_final_set"] = lambda entry: entry.get("data_set") == DataSet.FINAL
    return pages
