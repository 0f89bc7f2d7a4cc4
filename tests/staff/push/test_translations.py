"""A statement's translations: what seats get of them, who has none, and which are behind."""

import json
import os
import shutil
import time

import pytest

from olympiad.marshal.tasks.model.statements import INDEX
from tests.staff.push.conftest import read, write

TASK = {
    "statement.md": "# Sort\n![](img/a.png)\n",
    "img/a.png": "a picture",
    "statement.pl.md": "# Sortuj",
    "translations/Brazil/statement.md": "# Ordene\n![](img/a.png) ![](own/b.png)",
    "translations/Brazil/own/b.png": "their picture",
    "translations/Arabic [ar]/statement.pdf": "%PDF",
}
ROSTER = "name,seat,language\nAnna,1,Polish\nBoris,2,kk\nCaio,3,pt-PT\nDan,4,English\nEve,5,\n"


@pytest.fixture
def task(hall):
    write(folder := hall.folder / "tasks/day/sort", TASK)
    return folder


def planned(hall):
    done = hall("plan", "--json")
    assert done.status == 0, done.err
    (statement,) = json.loads(done.out)["statements"]
    return statement


def behind_for_seats(hall):
    index = json.loads((hall.released / "day/sort" / INDEX).read_bytes())
    return [each["language"] for each in index.values() if each["isBehind"]]


def test_seats_get_every_version_with_its_pictures_and_its_language(hall, task):
    hall.push({"tasks/day/sort/statement.pl.md": "\ufeff# Sortuj"})
    hall.push()
    assert hall.sent == 0
    hall.start("day")
    released = read(hall.released / "day/sort")
    index = json.loads(released.pop(INDEX))
    assert released == TASK
    assert [(it["language"], it["isOfficial"]) for it in index.values()] == [
        *(("en", True), ("pt-BR", False), ("pl", False), ("ar", False))
    ]


def test_an_event_without_translations_gets_no_new_file_and_no_new_words(hall):
    hall.push({"tasks/day/sort/statement.md": "# Sort"})
    hall.start("day")
    assert read(hall.released) == {"day/sort/statement.md": "# Sort"}
    assert read(hall.folder / "tasks") == {"day/sort/statement.md": "# Sort"}
    assert "anguage" not in hall("plan").out


def test_plan_lists_who_has_none_and_who_gets_a_neighbours(hall, task):
    write(hall.folder, {"roster.csv": ROSTER})
    assert planned(hall)["lacking"] == ["seat-02"]
    said = hall("plan").out
    assert "day/sort: 3 translations\n    none in Kazakh (kk): seat-02 Boris\n" in said
    assert "Brazil stands in for pt-PT: seat-03 Caio" in said
    hall.contest.edit(**{"event.statementLanguage": "kk"})
    assert planned(hall)["lacking"] == ["seat-04"]


def test_a_correction_puts_translations_behind_until_they_are_updated_or_confirmed(hall, task):
    hall.push()
    hall.start("day")
    write(task, {"statement.md": TASK["statement.md"].replace("\n", "\r\n")})
    assert planned(hall)["behind"] == []
    write(task, {"statement.md": TASK["statement.md"] + "In place."})
    assert planned(hall)["behind"] == ["Brazil", "pl", "Arabic [ar]"]
    write(task, {"statement.pl.md": "# Sortuj w miejscu"})
    assert "behind it: Brazil, Arabic [ar]." in " ".join(hall("push").err.split())
    assert behind_for_seats(hall) == ["pt-BR", "ar"]

    assert "it has Brazil, pl, Arabic [ar]" in hall("language", "confirm", "day/sort", "Peru").err
    assert "these have: day/sort" in hall("language", "confirm", "sort").err
    assert "Confirmed Brazil" in hall("language", "confirm", "day/sort", "Brazil").out
    assert planned(hall)["behind"] == ["Arabic [ar]"]
    assert "Confirmed Arabic" in hall("language", "confirm", "tasks/day/sort/").out
    assert "None of them" in hall("language", "confirm", "day/sort").out
    hall.push()
    assert behind_for_seats(hall) == []


def test_copying_the_folder_or_undoing_a_correction_is_no_correction(hall, task):
    planned(hall)
    write(task, {"statement.md": TASK["statement.md"] + "Oops."})
    planned(hall)
    shutil.move(task, aside := hall.folder / "aside")
    shutil.copytree(aside, task, copy_function=shutil.copy)
    assert len(planned(hall)["behind"]) == 3
    write(task, TASK)
    os.utime(task / "statement.md", (later := time.time() + 3600, later))
    assert planned(hall)["behind"] == planned(hall)["older"] == []


def test_a_translation_that_is_dated_before_the_statement_is_doubted_only_by_plan(hall, task):
    os.utime(task / "statement.pl.md", (earlier := time.time() - 3600, earlier))
    assert (planned(hall)["older"], planned(hall)["behind"]) == (["pl"], [])
    hall.push()
    hall.start("day")
    assert behind_for_seats(hall) == []


@pytest.mark.parametrize(
    ("path", "content", "error"),
    [
        ("translations/Peru/statement.md", "# Ordená".encode("utf-16"), "is not in UTF-8"),
        ("statement.es.md", " \n", "statement.es.md is empty"),
        ("translations/Peru.md", "# Ordena", "translations/NAME/statement.md"),
        ("translations/Brazil/notes.docx", "the answer", "notes.docx is not among"),
        ("translations/Brazil/solution.png", "the answer", "solution.png is not among"),
        ("translations/solution/statement.md", "the answer", "solution/statement.md is not among"),
        ("translations/Peru/a.png", "no statement", "a.png is not among"),
        ("statement.old.md", "the answer", "statement.old.md is not among"),
        ("Translations/Peru/statement.md", "# Ordena", "must be called translations"),
        ("../../translations.json", "<<<<<<< HEAD", "translations.json is damaged"),
    ],
)
def test_what_cannot_be_shown_or_must_not_be_is_refused(hall, task, path, content, error):
    write(task, {path: content})
    for command in ("plan", "push"):
        assert (done := hall(command)).status == 2
        assert error in done.err


def test_a_delegations_link_makes_nothing_of_the_tasks_public(hall, task):
    write(task, {"translations/Peru/statement.md": "![](../../drafts/a.png)", "drafts/a.png": "?"})
    assert "drafts/a.png is not among" in hall("push").err


def test_a_delegations_own_translation_comes_before_another_in_its_language(hall, task):
    write(task, {"statement.pt-BR.md": "# Ordenar"})
    languages = [(it["language"], it["path"]) for it in planned(hall)["versions"]]
    assert dict(reversed(languages))["pt-BR"] == "translations/Brazil/statement.md"
    assert "both in" not in hall("plan").out


def test_odd_translations_are_warned_of(hall, task):
    write(task, {"translations/Polish/statement.md": "![](../img/a.png) ![](rysunek.png)"})
    (task / "statement.md").rename(task / "statement.fr.md")
    warnings = " ".join(json.loads(hall("plan", "--json").out)["warnings"])
    assert "pl and Polish are both in pl" in warnings
    assert "a picture that it lacks: Polish (rysunek.png)." in warnings
    assert "No statement of day/sort is the official one" in warnings
    hall.contest.edit(**{"event.statementLanguage": "fr"})
    assert planned(hall)["versions"][0] == {
        "path": "statement.fr.md",
        "language": "fr",
        "official": True,
    }


def test_late_translations_send_only_themselves_and_touch_no_other_file(hall, task):
    hall.push({"tasks/day/sort/data/big.bin": os.urandom(2**20)})
    hall.start("day")
    before = {it: it.stat().st_ino for it in hall.released.rglob("*") if it.name != INDEX}
    write(task / "translations", {f"Team {n}/statement.md": f"# {n}" for n in range(74)})
    hall.push()
    assert hall.sent < 2**17
    assert {it: it.stat().st_ino for it in before} == before
    assert len([*hall.released.glob("day/sort/translations/*/statement.md")]) == 75
