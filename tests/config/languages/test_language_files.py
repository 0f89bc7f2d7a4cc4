"""An organiser's own languages, from the event folder to the slips and the cluster."""

import json

import pytest
from pypdfium2 import PdfDocument

from olympiad.config.languages.language_files import built_in, phrasebook, read_languages
from olympiad.errors import BadInput
from olympiad.marshal.hall.model.config_map_text import MOST_BYTES
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.web.model.phrasebook import from_data
from tests.events import objects, own_cluster, run_program
from tests.pdf import pages
from tests.staff.push.conftest import write
from tests.staff.rounds.conftest import contest, fake_api  # noqa: F401

POLISH = {"password": "Hasło", "seat": "Miejsce", "minutes left": "Zostało {minutes} min."}
ARABIC = {"password": "كلمة المرور", "address": "العنوان", "round": "الجولة", "seat": "المقعد"}


def add(folder, **languages):
    files = {f"{code}.json": json.dumps(it, ensure_ascii=False) for code, it in languages.items()}
    write(folder / "languages", files)


def test_what_a_language_lacks_comes_from_its_parent_and_then_from_english(tmp_path):
    unfinished = {"seat": "Assento", "password": "Password", "send": " "}
    add(tmp_path, pt={"password": "Senha"}, pt_br=unfinished, ar=ARABIC, en={"send": "Post"})
    book = phrasebook(read_languages(tmp_path))
    names = "language", "seat", "password", "send", "log in"
    expected = ["Português (Brasil)", "Assento", "Senha", "Post", "Log in"]
    assert [book["pt-BR"].words[name] for name in names] == expected
    assert book["ru"].words == built_in()["ru"]
    assert [code for code in book.codes if book[code].direction == "rtl"] == ["ar"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('{"seat": "Miejsce",}', "is not JSON: .* at line 1, column"),
        ("", "is not JSON"),
        ('["seat"]', "must be one JSON object"),
        ("[" * 100_000, "must be one JSON object"),
        ('{"password": "Hasło"}'.encode("cp1250"), "is not in UTF-8"),
        ('{"pasword": "Hasło"}', '"pasword" is not the name of a text; did you mean "password"'),
        ('{"hasło": "Hasło"}', "translate only what follows a colon"),
        ('{"seat": "a", "seat": "b"}', '"seat" is given 2 times'),
        ('{"seat": 7}', "must be a text"),
        ('{"seat": {"one": "a"}}', "must be a text"),
        ('{"seat": "\\ud800"}', "U\\+D800"),
        ('{"seat": "{seat}"}', "has {seat}, but it has no blanks"),
        ('{"minutes left": "{minuty} min"}', "has {minuty}, but its blanks are {minutes}"),
        ('{"minutes left": "Mało czasu"}', "lacks the blank {minutes}"),
        (
            '{"minutes left": "{minutes} {minutes.__class__}"}',
            "a brace that is not part of a blank",
        ),
        ('{"minutes left": "{minutes:>999999999}"}', "a brace that is not part of a blank"),
        ('{"minutes left": "{{minutes}}"}', "a brace that is not part of a blank"),
        (json.dumps({"seat": "a" * 1001}), "the limit is 1,000"),
    ],
    ids=lambda each: f"{each}"[:30],
)
def test_a_file_with_a_mistake_is_refused_with_the_cause(tmp_path, text, error):
    write(tmp_path, {"languages/pl.json": text})
    with pytest.raises(BadInput, match=f"(?s)pl.json.*{error}".replace("{m", "\\{m")):
        read_languages(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_notepad_saved_is_read(tmp_path, encoding):
    text = json.dumps(POLISH, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    write(
        tmp_path / "languages", {"PL.json": text.encode(encoding), "README.md": "", "._pl.json": ""}
    )
    assert read_languages(tmp_path) == {"pl": {"language": "Polski", **POLISH}}


@pytest.mark.parametrize("name", ["pl copy.json", "pl.json.txt", "Polish.json"])
def test_a_file_that_would_be_ignored_is_refused(tmp_path, name):
    write(tmp_path / "languages", {"pl.json": "{}", name: "{}"})
    with pytest.raises(BadInput, match=name):
        read_languages(tmp_path)


def test_the_file_to_translate_is_written_and_later_keeps_its_translations(contest):
    contest.edit(**{"event.language": "pl"})
    assert "`olympiad language new pl` writes one" in contest("plan").err
    assert contest("language", "new", "Klingonish").status == 2
    assert contest("language", "new", "Polish").status == 0
    file = contest.folder / "languages/pl.json"
    assert json.loads(file.read_bytes()) == built_in()["en"] | {"language": "Polski"}
    add(contest.folder, pl=POLISH)
    assert contest("language", "new", "pl").status == 0
    assert json.loads(file.read_bytes()) == built_in()["en"] | {"language": "Polski"} | POLISH
    assert f"Pages in Polish (pl): 4 of {len(built_in()['en'])} texts" in contest("plan").out
    assert contest("language", "new", "ru").status == 0
    assert read_languages(contest.folder)["ru"] == {}
    file.write_text('{"seat": "Half done"')
    assert contest("language", "new", "pl").status == 2
    assert file.read_text() == '{"seat": "Half done"'


def test_a_slip_is_in_its_persons_language_or_else_in_the_events(contest):
    rows = "name,seat,language\nAda,1,Russian\nBo,2,Swedish\nCy,3,\nDina,4,ar-EG\n"
    write(contest.folder, {"roster.csv": rows})
    add(contest.folder, pl=POLISH, ar=ARABIC)
    contest.deploy(**{"event.language": "pl"})
    assert contest("slips").status == contest("slips", "--door-list").status == 0
    slips = pages(file := contest.folder / "slips.pdf")[0].split("AI Olympiad")[1:]
    found = [[it for it in ("Пароль", "Hasło", "Address") if it in slip] for slip in slips]
    assert found == [["Пароль"], ["Hasło", "Address"], ["Hasło", "Address"], []]
    assert "Miejsce" in pages(contest.folder / "door-list.pdf")[0]
    text = PdfDocument(file)[0].get_textpage()
    search = text.search("https://")
    starts = [text.get_charbox(search.get_next()[0])[0] for _ in range(4)]
    assert starts[0] == starts[2] < starts[3]


def test_commands_of_the_day_tell_of_undeployed_languages_and_outlive_a_broken_file(contest):
    add(contest.folder, pl=POLISH)
    write(contest.folder, {"roster.csv": "name,seat,language\nAnna,1,pl\nBoris,2,\n"})
    said = contest("round", "status").err
    assert "The files in languages/ are not those" in said
    assert "People's languages are not those" in said
    contest.deploy()
    assert "languages" not in contest("round", "status").err
    write(contest.folder, {"languages/pl.json": "{"})
    assert "pl.json is not JSON" in (printed := contest("slips", "1")).err
    assert printed.status == 0


def test_languages_reach_the_cluster_as_codes_and_change_no_pod(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = own_cluster(tmp_path) | {"seats.count": None, "seats.roster": "roster.csv"}
    write(tmp_path, {"roster.csv": "name\nA\nB\nC\n"})
    before = run_program(settings)
    write(tmp_path, {"roster.csv": 'name,Language\nA,"Polish, English"\nB,mute\nC,Team Zed\n'})
    write(tmp_path, {"tasks/day-1/a/translations/Team-Zed/statement.md": "Z"})
    longest = {name: f"{text} {'ż' * 500}" for name, text in built_in()["en"].items()}
    add(tmp_path, pl=POLISH, pt_BR=dict([*longest.items()][:450]))
    after = run_program(settings)

    for kind in ("StatefulSet", "DaemonSet", "Deployment", "Secret"):
        assert objects(after, kind) == objects(before, kind)
    old, new = (objects(each, "ConfigMap") for each in (before, after))
    changed = {name for name in new if new[name] != old.get(name)}
    assert changed == {"roll", "language-pl", "language-pt-br"}
    assert from_data(new["language-pl"]["data"]) == ("pl", {"language": "Polski", **POLISH})
    assert len(json.dumps(new["language-pt-br"])) < MOST_BYTES / 10
    was, spec = (HallSpec.from_data(each["roll"]["data"]) for each in (old, new))
    assert spec.fingerprints == was.fingerprints
    assert [code[:2] for code in sorted(spec.spoken.values())] == ["pl", "x-"]
    sent = json.dumps(new["roll"]) + (tmp_path / next(tmp_path.glob("*.seating.json"))).read_text()
    assert not [cell for cell in ("Polish", "mute", "Zed") if cell in sent]


def test_a_cell_that_is_no_language_is_a_warning_and_the_column_can_be_ignored(contest):
    write(contest.folder, {"roster.csv": "name,language\nAnna,Python\nBoris,-\nCy,Kazakh\n"})
    told = json.loads(contest("plan", "--json").out)
    assert [seat.get("language") for seat in told["seats"]] == [None, None, "kk"]
    assert told["columns"]["language"] == ["language"]
    assert [it for it in told["warnings"] if "'Python' (row 2) is not a language" in it]
    contest.edit(**{"seats.rosterColumns": {"language": []}})
    told = json.loads(contest("plan", "--json").out)
    assert told["unreadColumns"] == ["language"]
    assert not [seat for seat in told["seats"] if "language" in seat]
