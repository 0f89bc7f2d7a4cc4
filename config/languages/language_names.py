"""From what people call a language or a country to a language's code, and back.

The names are Unicode's, by way of Babel. It is imported late, since most events need none of them.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from olympiad.marshal.web.model.language_codes import as_code, is_private

if TYPE_CHECKING:
    from babel import Locale

_NOT_LANGUAGES = {"mul", "root", "und", "zxx"}
_OTHER_LANGUAGES = {"farsi": "fa", "bengali": "bn", "mandarin": "zh", "montenegrin": "sr-ME"}
_OTHER_COUNTRIES = {
    "chinese taipei": "zh-TW",
    "czech republic": "cs-CZ",
    "hong kong": "zh-HK",
    "ivory coast": "fr-CI",
    "korea": "ko-KR",
    "macao": "zh-MO",
    "palestine": "ar-PS",
    "turkey": "tr-TR",
}
"""Both tables have names that olympiads use and Unicode does not."""


@lru_cache(maxsize=1024)
def language_called(name: str) -> str | None:
    """The code that a roster's cell or a folder's name stands for, if it stands for any.

    It may be a code, a name like `Portuguese (Brazil)` or `polski`, or anything with a code in
    square brackets. A country stands for its main language: `Mexico` is `es-MX`.
    """
    name = name.strip()[:200]
    if bracketed := re.search(r"\[([^]]+)]", name):
        return _of_code(bracketed[1].strip())
    return _of_code(name) or _of_name(name)


def code_of_translation(name: str) -> str:
    """The code of a folder in `translations/`. One that names no language gets a private code."""
    return language_called(name) or f"x-{hashlib.sha256(_key(name).encode()).hexdigest()[:8]}"


def is_a_country(name: str) -> bool:
    """Whether a translation's name, less any code in square brackets, is a country's."""
    key = _key(name.partition("[")[0])
    return len(key) > 3 and key in _countries()


def english_name(code: str) -> str:
    """A language as messages name it, like `Portuguese (pt-BR)`."""
    name = None if is_private(code) else _locale("en").languages.get(code.partition("-")[0])
    return f"{name} ({code})" if name else code


def own_name(code: str) -> str:
    """A language's name for itself, like `Polski`, or else its English one."""
    from babel import Locale, UnknownLocaleError

    try:
        name = Locale.parse(code, sep="-").display_name or code
    except (UnknownLocaleError, ValueError):
        return english_name(code)
    return name[0].title() + name[1:]


def _of_code(text: str) -> str | None:
    if not (code := as_code(text)) or is_private(code):
        return None
    from babel import localedata
    from babel.core import get_global

    language, *rest = code.split("-")
    aliases, english = get_global("language_aliases"), _locale("en")
    usual, *implied = aliases.get(language, language).split("_")
    if any(it not in english.territories and it not in english.scripts for it in rest):
        return None
    is_known = usual in english.languages and usual not in _NOT_LANGUAGES
    # Three letters may be a country: ARG is Argentina, although `arg` is Aragonese.
    if len(text) == 3 and (text.isupper() or not localedata.exists(usual)):
        (country, *_) = get_global("territory_aliases").get(text.upper(), [""])
        if found := _of_country(country):
            return found
    return as_code("-".join([usual, *(rest or implied)])) if is_known else None


def _of_name(name: str) -> str | None:
    key = _key(name)
    if found := _usual_names().get(key):
        return found
    if not (qualified := re.fullmatch(r"([^(]+)\(([^)]+)\)", name)):
        return _own_names().get(key)
    language, detail = language_called(qualified[1]), qualified[2]
    if not language:
        return None
    script = _by_name(_locale("en").scripts).get(_key(detail))
    country = (language_called(detail) or "").partition("-")[2]
    if not (script or country):
        return language
    return as_code(f"{language.partition('-')[0]}-{script or country}")


@cache
def _usual_names() -> dict[str, str]:
    """The languages and countries, by their names in English and Russian."""
    return _countries() | _codes_by_name("languages", _of_code, _OTHER_LANGUAGES)


@cache
def _countries() -> dict[str, str]:
    return _codes_by_name("territories", _of_country, _OTHER_COUNTRIES)


def _codes_by_name(
    table: str, code_of: Callable[[str], str | None], others: Mapping[str, str]
) -> dict[str, str]:
    names = _by_name(getattr(_locale("ru"), table)) | _by_name(getattr(_locale("en"), table))
    found = {name: code for name, each in names.items() if (code := code_of(each))}
    return found | {_key(name): code for name, code in others.items()}


@cache
def _own_names() -> dict[str, str]:
    """The languages by their names for themselves. It is slow, since each has a file."""
    from babel import localedata

    def names(codes: Iterable[str]) -> Iterator[tuple[str, str]]:
        for code in codes:
            if name := localedata.load(code, merge_inherited=False)["languages"].get(code):
                yield _key(name), code

    return dict(names(it for it in sorted(localedata.locale_identifiers()) if len(it) == 2))


def _of_country(country: str) -> str | None:
    from babel.core import get_global

    if not country.isalpha() or country == "ZZ" or country not in _locale("en").territories:
        return None
    likely = get_global("likely_subtags").get(f"und_{country}", "en")
    return f"{likely.partition('_')[0]}-{country}"


def _by_name(names: Mapping[str, str]) -> dict[str, str]:
    return {_key(name): code for code, name in sorted(names.items(), reverse=True)}


def _key(name: str) -> str:
    """A name's words without their case, accents and order."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(it for it in letters if not unicodedata.combining(it))
    return " ".join(sorted(set(re.findall(r"[^\W_]+", bare)) - {"and", "the"})) or bare


@cache
def _locale(code: str) -> "Locale":
    from babel import Locale

    return Locale(code)
