"""A slip for each seat, to print and cut out."""

import io
import os
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any
from unicodedata import bidirectional, category

import pymupdf

from olympiad.config.event import Event
from olympiad.config.plan import Seat
from olympiad.config.roles import CONTESTANT
from olympiad.errors import BadInput

pdf: Any = pymupdf  # Its own annotations are too few to check against.

_MARGIN, _PADDING, _HEIGHT, _A_PAGE = 36, 14, 120, 6
_STYLE = """
body, p { font-family: sans-serif; margin: 0; }
.event { font-size: 9pt; color: #444; }
.seat { font-size: 22pt; font-weight: bold; }
.name { font-size: 15pt; }
code { font-family: monospace; font-weight: bold; white-space: nowrap; }
.password { font-size: 22pt; }
"""


def write_slips(event: Event, passwords: Mapping[Seat, str], file: Path) -> None:
    """A4, which also fits on Letter. The fonts come with the library, and go into the file."""
    seats = list(passwords)
    _refuse_missing_letters([event.about.name, *(seat.name or "" for seat in seats)])
    paper, drawn = pdf.paper_rect("a4"), io.BytesIO()
    writer = pdf.DocumentWriter(drawn)
    for first in range(0, len(seats), _A_PAGE):
        page = writer.begin_page(paper)
        for place, seat in enumerate(seats[first : first + _A_PAGE]):
            top = _MARGIN + place * _HEIGHT
            whole = pdf.Rect(
                _MARGIN, top + _PADDING, paper.width - _MARGIN, top + _HEIGHT - _PADDING
            )
            middle = whole.x0 + whole.width * 0.42
            who, how = _texts(event, seat, passwords[seat])
            _fit(page, who, pdf.Rect(whole.x0, whole.y0, middle - _PADDING, whole.y1))
            _fit(page, how, pdf.Rect(middle, whole.y0, whole.x1, whole.y1))
        writer.end_page()
    writer.close()

    with pdf.open(stream=drawn) as document:
        for page in document:
            for cut in range(_MARGIN, _MARGIN + (_A_PAGE + 1) * _HEIGHT, _HEIGHT):
                page.draw_line((0, cut), (paper.width, cut), color=(0.5,) * 3, dashes="[4] 0")
        document.subset_fonts()
        _save_privately(file, document.tobytes(garbage=4, deflate=True))


def _texts(event: Event, seat: Seat, password: str) -> tuple[str, str]:
    role = "" if seat.role == CONTESTANT else f" · {seat.role}"
    name = seat.name or ""
    url = event.about.url(event.login)
    size = min(13, 490 / len(url))  # On one line, where no hyphen is in doubt.
    strong = (kind for kind in map(bidirectional, name) if kind in ("L", "R", "AL"))
    direction = "ltr" if next(strong, "L") == "L" else "rtl"
    return (
        f'<p class="event">{escape(event.about.name)}{role}</p><p class="seat">{seat.id}</p>'
        f'<p class="name" dir="{direction}">{escape(name)}</p>',
        f'<p class="event">Address</p><p><code style="font-size: {size:.1f}pt">{url}</code>'
        '</p><p class="event">&nbsp;</p>'
        f'<p class="event">Password</p><p><code class="password">{password}</code></p>',
    )


def _fit(page: Any, html: str, box: Any) -> None:
    """Shrinks what is too long."""
    story = pdf.Story(html, _STYLE)
    scale = story.fit_scale(pdf.Rect(0, 0, box.width, box.height), scale_min=1).parameter
    story.draw(page, pdf.Matrix(1 / scale, 0, 0, 1 / scale, box.x0, box.y0))


def _refuse_missing_letters(texts: Sequence[str]) -> None:
    font = pdf.Font("helv")
    for letter in set("".join(texts)):
        if category(letter) != "Cf" and not font.has_glyph(ord(letter), fallback=True):
            text = next(text for text in texts if letter in text)
            raise BadInput(f"no font has U+{ord(letter):04X}, which is in '{text}'; respell that")


def _save_privately(file: Path, data: bytes) -> None:
    try:
        if file.exists() and not file.read_bytes().startswith(b"%PDF"):
            raise BadInput(f"{file} is not a PDF, and was left alone")
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
            stream.write(data)
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}") from None
