import zipfile

import openpyxl
import pytest

from olympiad.config.people.roster import read_roster
from olympiad.errors import BadInput

CLEAN = 'name,seat,group,ip\n"Иванов, Пётр",7,jury,192.0.2.7\n李小龙,,,\n'
PEOPLE = [("Иванов, Пётр", 7, "jury", "192.0.2.7"), ("李小龙", None, "", "")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="roster.csv", **options):
        path = tmp_path / name
        if isinstance(content, openpyxl.Workbook):
            content.save(path := tmp_path / "roster.xlsx")
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(r.name, r.seat, r.group, r.ip) for r in read_roster(path, **options).rows]

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Name,The final\n\n" + CLEAN + ",,,\n\n" + CLEAN.partition("\n")[0],
        "sep=;\nФинал;;;\n NAME ;Seat;GROUP;IP\nИванов, Пётр;7,0;jury;192.0.2.7\n;;;\n李小龙\n",
        "no\tip\tgroup\tseat\tname\n1\t192.0.2.7\tjury\tseat-07\tИванов,\xa0 Пе\u0308тр\n"
        "2\t\t\t\t\u200e李小龙\n3\t\t\t9\t\n",
    ],
)
def test_a_csv_as_people_save_it(read, text):
    assert read(text) == PEOPLE


def test_in_one_column_a_comma_is_part_of_the_name(read):
    assert [name for name, *_ in read('name\nIvanov, Petr\n"Li, Wei"\n')] == [
        "Ivanov, Petr",
        "Li, Wei",
    ]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_can_be_set(read, encoding):
    data = "name\nПетр\n".encode(encoding)
    with pytest.raises(BadInput, match=r"seats\.rosterEncoding"):
        read(data)
    assert read(data, encoding=encoding)[0][0] == "Петр"


def test_a_workbook_with_a_title_and_a_merged_group(read):
    rows = [["The final"], [], ["Name", "Group", "Seat"], ["A", "jury", 7.0], ["B"], ["C"]]
    book = workbook(Notes=[["hello"]], People=rows)
    book["People"].merge_cells("B4:B5")
    assert read(book) == [("A", 7, "jury", ""), ("B", None, "jury", ""), ("C", None, "", "")]


def test_of_two_sheets_one_must_be_chosen(read):
    book = workbook(Old=[["name"], ["A"]], New=[["name"], ["B"]])
    with pytest.raises(BadInput, match=r"Old, New; choose with seats\.rosterSheet"):
        read(book)
    assert read(book, sheet="New")[0][0] == "B"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no column headed 'name'"),
        ("name\n\n", "lists nobody"),
        ("name,Name\nA,B", "two columns headed 'name'"),
        ("name,group\nIvanov, Petr,jury", "row 2: has more cells"),
        ('name,group\nA,\n"B,\nC,', "row 3: its quotes"),
        ("name,group\n,jury", "row 2: has no name"),
        ("name\n?????? ????", "lost letters"),
        ("name\nA\nTotal: 1", "row 3: 'Total: 1' does not look like a person"),
        ("name\n" + "x" * 201, "more than 200"),
        ("name,seat\nA,B12\nB,0", "(?s)row 2: the seat 'B12'.*row 3: seats are numbered from 1"),
        ("name,seat\nA,7\nB,07", "row 3: seat 7 is also in row 2"),
        ("name,ip\nA,192.0.2", "not an IPv4 address"),
        pytest.param("name\n" + "A\n" * 5001, "more than 5000 people", id="many"),
        pytest.param("x" * (4 * 2**20 + 1), "larger than 4 MiB", id="large"),
    ],
)
def test_refused(read, text, words):
    with pytest.raises(BadInput, match=words):
        read(text)


def test_what_is_no_workbook_or_too_large_a_one_is_refused(read, tmp_path):
    with pytest.raises(BadInput, match="cannot be read as an xlsx"):
        read(CLEAN, "roster.xlsx")
    with zipfile.ZipFile(large := tmp_path / "large.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", bytes(33 * 2**20))
    with pytest.raises(BadInput, match="unpacks to more than 32 MiB"):
        read_roster(large)


@pytest.mark.parametrize(
    "text",
    [
        '"Given name","Family name","E-mail",Groups,"Seat No."\nMira,Lind,m@example.org,jury,7',
        "Name;Surname;School name;Role;Seat\nMira;Lind;57;jury;7",
        "First_Name,Middle_Name,Last_Name,group,seat\nMira,,Lind,jury,7",
        "Name,First name,Last name,group,seat\nMira Lind,Mira,Lind,jury,7",
        "Итоговый список;;\n№;Ф.И.О.;Место;Группа\n1;Mira Lind;7;jury",
        "Имя\tФамилия\tОтчество\tРоль\tНомер места\nLind\tMira\t\tjury\t7",
        "Last name,First name,Role,Seat\nLind,Mira,jury,7",
        "Student,Team,group,seat\nMira Lind,North,jury,7",
    ],
)
def test_headings_as_other_programs_and_people_write_them(read, text):
    assert read(text) == [("Mira Lind", 7, "jury", "")]


def test_any_headings_can_be_named_and_a_usual_one_left_unread(read):
    text = "Nachname,Vorname,Место,A,B\nLind,Mira,first prize,x,jury"
    chosen = {"name": ["vorname", "Nachname"], "seat": [], "group": ["A", "B"]}
    assert read(text, chosen=chosen) == [("Mira Lind", None, "x;jury", "")]
    with pytest.raises(BadInput, match=r"'Platz', which seats\.rosterColumns\.seat names"):
        read(text, chosen=chosen | {"seat": ["Platz"]})


@pytest.mark.parametrize("text", ['"Who","Where"\nA,1', "Anna,student\nBoris,student\nVera,jury"])
def test_headings_that_are_not_known_are_not_guessed(read, text):
    with pytest.raises(BadInput, match=r"no column headed 'name'.*seats\.rosterColumns"):
        read(text)


@pytest.mark.parametrize("name", ["Total", "TOTAL 66", "Итого: 66 чел.", "#N/A", "# a note", "--"])
def test_a_row_that_is_nobody_is_refused_unless_it_is_vouched_for(read, name):
    teams = ["Totally Spies", "Total Eclipse", "#2 pencils"]
    assert [each[0] for each in read("\n".join(["name", *teams]))] == teams
    with pytest.raises(BadInput, match=r"row 2: .* seats\.rosterKeep"):
        read(f"name\n{name}")
    assert read(f"name\n{name}", vouched_for=[name])[0][0] == name


def with_xml(path, old, new):
    """As openpyxl could not write it without running out of memory itself."""
    workbook(People=[["name", "group"], ["A", "jury"], ["B"]]).save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(old, new) if "sheet2" in name else data)
    return path


def test_a_merge_of_millions_of_cells_costs_only_the_rows_that_there_are(tmp_path):
    merges = b'<mergeCell ref="D1:Z1048576"/><mergeCell ref="B2:B1048576"/>'
    end = b"</sheetData>"
    path = with_xml(tmp_path / "r.xlsx", end, end + b"<mergeCells>" + merges + b"</mergeCells>")
    assert [(row.name, row.group) for row in read_roster(path).rows] == [
        ("A", "jury"),
        ("B", "jury"),
    ]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (b"<row/>" * 300_000, "too large to read"),
        (b'<row r="999999999"><c r="A999999999"><v>1</v></c></row>', "a million rows"),
        (b'<row r="9"><c r="XFD9"><v>1</v></c></row>', "over 1000 columns"),
    ],
    ids=["many", "far down", "far right"],
)
def test_a_small_workbook_that_stands_for_a_vast_one_is_refused(tmp_path, rows, words):
    with pytest.raises(BadInput, match=words):
        read_roster(with_xml(tmp_path / "r.xlsx", b"</sheetData>", rows + b"</sheetData>"))


def test_a_workbook_whose_entities_stand_for_vast_text_is_refused(tmp_path):
    entities = b'<!DOCTYPE worksheet [<!ENTITY a "%s">]><worksheet' % (b"x" * 1000)
    with pytest.raises(BadInput, match="too large to read"):
        read_roster(with_xml(tmp_path / "r.xlsx", b"<worksheet", entities))


def test_merges_and_hidden_rows_are_found_however_their_xml_is_laid_out(tmp_path):
    rest = b"""<row\n r = "4"\n hidden = 'true'><c r="A4" t="str"><v>C</v></c></row></sheetData>
        <!-- <mergeCell ref="A2:A3"/> --><mergeCells><mergeCell\n  ref = "B2:B4"/></mergeCells>"""
    roster = read_roster(with_xml(tmp_path / "r.xlsx", b"</sheetData>", rest))
    assert [(row.name, row.group) for row in roster.rows] == [(name, "jury") for name in "ABC"]
    assert "are hidden, but are still read: C (row 4)." in roster.remarks[0]


def test_blank_rows_do_not_count_towards_a_limit_but_others_do(read):
    assert len(read("name,seat\nA\n" + ",\n" * 100_000 + "B")) == 2
    with pytest.raises(BadInput, match="more than 20,000 rows"):
        read("name,seat\nA\n" + ",7\n" * 100_000)
    with pytest.raises(BadInput, match="more than a million rows"):
        read("name\nA" + "\n" * 1_100_000)
