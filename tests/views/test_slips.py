import re
from dataclasses import replace
from functools import partial
from unittest.mock import Mock

import pytest
import typst
from pypdfium2 import PdfDocument

from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.downloads import conda
from olympiad.errors import BadInput, OlympiadError
from olympiad.views.slips import write_door_list, write_slips
from tests.events import SECRET, plan
from tests.pdf import pages

PLAN, KEYRING = plan({"event.domain": "a-long-" * 7 + "name.example.org"}), Keyring(SECRET)


@pytest.fixture
def no_fonts(monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))


def printed(file, *names):
    seats = [replace(seat, name=name) for seat, name in zip(PLAN.seats, names, strict=False)]
    write_slips(PLAN, {seat: KEYRING.logins.password(seat.home) for seat in seats}, file)
    return file


def test_every_slip_has_its_own_login_and_its_name_as_text(tmp_path):
    names = [
        "Пётр Ғалым",
        "李小龙",
        "김민준",
        "გიორგი",
        "<b>O'Neil & #pagebreak() *Co*",
        "long " * 39 + "end",
        "Last",
    ]
    document = pages(file := printed(tmp_path / "slips.pdf", *names))
    slips = "\n".join(document).split("AI Olympiad")[1:]
    for seat, name, slip in zip(PLAN.seats, names, slips, strict=False):
        for part in (
            name,
            seat.id,
            f"https://{PLAN.event.login}",
            KEYRING.logins.password(seat.home),
        ):
            assert part in " ".join(slip.split())
    assert (len(slips), len(document), file.stat().st_mode & 0o777) == (7, 2, 0o600)


@pytest.mark.parametrize("name", ["रामानुजन्", "ใจดี", "李小龙", "김민준", "አበበ", "සුනිල්", "សុខា"])
def test_a_script_is_printed_on_a_computer_that_has_no_fonts(no_fonts, tmp_path, name):
    assert b"+Noto" in printed(tmp_path / "slips.pdf", name).read_bytes()


def test_offline_only_a_name_that_needs_more_fonts_is_refused(no_fonts, tmp_path, monkeypatch):
    monkeypatch.setattr(conda, "installed", Mock(side_effect=OlympiadError("there is no network")))
    printed(tmp_path / "slips.pdf", "Ғалым", "Nguyễn", "Σοφία", "محمد", "דוד", "გიორგი", "Արամ")
    with pytest.raises(BadInput, match=r"U\+674E, which is in '李'; install a font.*no network"):
        printed(tmp_path / "slips.pdf", "Anna", "李")


def test_a_letter_that_would_print_as_a_box_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no font has U\\+10FF00"):
        printed(tmp_path / "slips.pdf", "A\U0010ff00")


def test_another_kind_of_file_is_not_overwritten(tmp_path):
    (file := tmp_path / "roster.csv").write_text("name")
    with pytest.raises(BadInput, match="left alone"):
        printed(file, "A")
    assert file.read_text() == "name"


@pytest.mark.parametrize("words", [1, 9, 14, 39])
def test_a_name_of_any_length_ends_above_the_details_and_inside_its_slip(tmp_path, words):
    seat = replace(PLAN.seats[0], name="Maria " * words + "Z", details={"code": "K-1042"})
    write_slips(PLAN, {seat: "abcd"}, file := tmp_path / "slips.pdf")
    text = (page := PdfDocument(file.read_bytes())[0]).get_textpage()
    name, details = (text.get_charbox(text.get_text_range().index(each)) for each in "ZK")
    first_cut = page.get_height() - 36 - 120
    assert name[1] > details[3] > details[1] > first_cut


def test_the_door_list_is_in_the_alphabetical_order_of_surnames(tmp_path):
    expected = [
        "Ada Ada",
        "Zoe Adams",
        "Émile Durand",
        "Zoe Durand (guest)",
        "Éluard, Paul",
        "Ann Evans",
        "Jan Łukasik",
        "Otto",
        "Lee Van Leeuwen",
        "Ёлкин Ян",
        "Ершова Ада",
    ]
    surnames = {"Lee Van Leeuwen": "Van Leeuwen"}
    seats = [
        replace(seat, name=name, surname=surnames.get(name, ""))
        for seat, name in zip(PLAN.seats, reversed(expected), strict=False)
    ]
    write_door_list(PLAN, seats, file := tmp_path / "door.pdf", None)
    assert re.findall(r"(?m)^(.+) seat-\d+", pages(file)[0]) == expected
