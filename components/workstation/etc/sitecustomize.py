"""Has pip say why it finds nothing. Every Python in a seat with no internet runs this file."""

import os
import sys

_WHY = (
    "\nThis seat has no internet, so packages cannot be downloaded."
    " `pip list` shows those that the contest provides."
)


def _explain() -> None:
    import logging

    make = logging.getLogRecordFactory()

    def explained(*arguments: object, **options: object) -> logging.LogRecord:
        record = make(*arguments, **options)
        if record.levelno >= logging.ERROR and "No matching distribution" in record.getMessage():
            record.msg = f"{record.msg}{_WHY}"
        return record

    logging.setLogRecordFactory(explained)


if any(os.path.basename(word).startswith("pip") for word in getattr(sys, "orig_argv", ())[1:3]):  # noqa: PTH119
    _explain()
