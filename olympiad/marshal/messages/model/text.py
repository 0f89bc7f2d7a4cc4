"""A message's text, which arrives as it was written or not at all. Pure."""

import re
from collections.abc import Mapping

from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.web.model.language_codes import as_code

LONGEST_QUESTION, LONGEST_FROM_STAFF = 1000, 4000
LONGEST_VERSIONS = 20_000
"""The most characters in all the other versions of one announcement together."""
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def as_written(given: str, longest: int) -> str:
    """The text with its line breaks and indentation, less the blank space around it."""
    lines = [without_controls(line) for line in given.splitlines()]
    while lines and not lines[0].strip():
        del lines[0]
    text = "\n".join(lines).rstrip()
    if not (text := text if "\n" in text else text.strip()):
        raise Declined("empty", "there is no text")
    if len(text) > longest:
        why = f"the text has {len(text):,} characters, and the limit is {longest:,}"
        raise Declined("over the limit", why, length=len(text), most=longest)
    return text


def versions_as_written(given: Mapping[str, str]) -> dict[str, str]:
    """The versions of an announcement, by the usual spelling of their languages' codes."""
    versions = {}
    for name, text in given.items():
        if not (code := as_code(name)):
            raise Refused(f"'{without_controls(name)[:40]}' is not a language's code")
        if not text.strip():
            raise Declined("empty version", f"the version in {code} has no text", language=code)
        versions[code] = as_written(text, LONGEST_FROM_STAFF)
    if (length := sum(map(len, versions.values()))) > LONGEST_VERSIONS:
        why = f"the versions have {length:,} characters, and the limit is {LONGEST_VERSIONS:,}"
        raise Declined("over the limit", why, length=length, most=LONGEST_VERSIONS)
    return dict(sorted(versions.items()))


def without_controls(text: str) -> str:
    """The text less the characters that steer a terminal, or turn the writing's direction."""
    return _NOT_TEXT.sub("", text)
