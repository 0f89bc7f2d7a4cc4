"""Fonts that can print people's names, in whatever script."""

import json
import re
from collections.abc import Sequence

import typst

from olympiad.deploy.downloads import conda
from olympiad.errors import BadInput, OlympiadError

_NOTO = ("font-ttf-noto==20201206", "font-ttf-noto-cjk==2.004", "font-ttf-noto-emoji")
_PREFERRED = ("Libertinus Serif", "Noto Sans", "DejaVu Sans")
_TRIAL = b"#text(font: json(bytes(sys.inputs.families)), fallback: false, sys.inputs.text)"
_REMEDY = "install a font that has it (on Debian or Ubuntu, fonts-noto), or respell that"


def fonts_for(names: Sequence[str]) -> typst.Fonts:
    """The fonts for printing these names: Typst's own and the computer's. If those lack a letter,
    Noto is added, which is fetched once.
    """
    fonts = typst.Fonts()
    if missing := _missing_letter(names, fonts):
        try:
            fonts = typst.Fonts(font_paths=[conda.installed("fonts", "Noto's fonts", _NOTO)])
        except OlympiadError as error:
            raise BadInput(f"{missing}; {_REMEDY}. Noto may have it, but {error}") from None
        if missing := _missing_letter(names, fonts):
            raise BadInput(f"{missing}; {_REMEDY}")
    return fonts


def families(fonts: typst.Fonts) -> list[str]:
    """The families to try for each letter, the best first.

    Those for mathematics are left out: they have the letters of scripts that they cannot join.
    """
    usable = (name for name in fonts.families() if not re.search("Math|Last ?Resort", name))
    return sorted(usable, key=lambda name: [not name.startswith(each) for each in _PREFERRED])


def _missing_letter(names: Sequence[str], fonts: typst.Fonts) -> str | None:
    def printable(text: str) -> bool:
        inputs = {"text": text, "families": json.dumps(families(fonts))}
        try:  # PDF/A forbids the box that stands for a missing letter.
            typst.compile(
                _TRIAL, sys_inputs=inputs, font_paths=fonts, pdf_standards="a-2b", timestamp=0
            )
        except typst.TypstError:
            return False
        return True

    if printable("\n".join(names)):
        return None
    missing = (
        f"no font has U+{ord(letter):04X}, which is in '{name}'"
        for name in names
        if not printable(name)
        for letter in name
        if not printable(letter)
    )
    return next(missing, None)
