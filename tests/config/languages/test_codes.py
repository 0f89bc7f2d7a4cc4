"""What people call a language, and which of several languages suits a reader."""

import pytest

from olympiad.config.languages.language_names import code_of_translation, language_called
from olympiad.marshal.web.model.language_codes import as_code, best_match


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("pl", ["pl", "PL", " pol ", "Polish", "polski", "Польский", "Anything [pl]"]),
        ("pt-BR", ["pt_br", "Portuguese (Brazil)", "Portuguese (Brazilian)", "Brazil", "BRA"]),
        ("zh-Hant", ["zh-hant", "Chinese (Traditional)", "Traditional Chinese"]),
        ("sr-Latn", ["Serbian (Latin)"]),
        ("es-AR", ["ARG", "Argentina"]),
        ("bs-BA", ["Bosnia-and-Herzegovina", "Bosnia & Herzegovina"]),
        ("he", ["iw", "עברית"]),
        ("es", ["Español", "espanol"]),
        ("no", ["no", "Norwegian"]),
        (None, ["", "Python", "C++", "kz", "en-XX", "und", "x-team", "old", "../pl", "dyslexia"]),
    ],
)
def test_a_language_is_known_by_its_codes_names_and_countries(code, names):
    assert {name: language_called(name) for name in names} == dict.fromkeys(names, code)


def test_a_folder_that_names_no_language_has_a_code_that_does_not_repeat_its_name():
    code = code_of_translation("Team-Anna")
    assert (
        as_code(code) == code == code_of_translation("team anna") != code_of_translation("Team-B")
    )
    assert "anna" not in code


@pytest.mark.parametrize(
    ("wishes", "offered", "best"),
    [
        ("pt-BR", "pt pt-BR pt-PT", "pt-BR"),
        ("pt-BR", "pt-PT pt", "pt"),
        ("pt-BR", "es pt-PT", "pt-PT"),
        ("pt", "pt-BR pt", "pt"),
        ("pt", "pt-BR", "pt-BR"),
        ("fr", "fr-BF fr-FR", "fr-FR"),
        ("PT_br", "pt pt-BR", "pt-BR"),
        ("zh-TW", "zh zh-Hant", "zh-Hant"),
        ("zh-TW", "zh zh-CN", None),
        ("zh", "zh-TW zh-CN", "zh-CN"),
        ("sr-Latn", "sr-Cyrl", None),
        ("kk ru", "en ru", "ru"),
        ("kk ru", "ru kk-KZ", "kk-KZ"),
        ("x-aaaa", "x-bbbb", None),
        ("x-aaaa", "x-bbbb x-aaaa", "x-aaaa"),
        ("* <b>", "en", None),
    ],
)
def test_the_nearest_language_in_the_same_script_is_taken(wishes, offered, best):
    assert best_match(wishes.split(), offered.split()) == best
