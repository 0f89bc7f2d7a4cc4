import zipfile

import openpyxl
import pytest

from olympiad.config.roster import read_roster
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
