from dataclasses import replace
from functools import partial
from unittest.mock import Mock

import pytest
import typst

from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.downloads import conda
from olympiad.errors import BadInput, OlympiadError
from olympiad.views.slips import write_slips
from tests.events import SECRET, plan
from tests.pdf import pages

PLAN, KEYRING = plan({"event.domain": "a-long-" * 7 + "name.example.org"}), Keyring(SECRET)


@pytest.fixture
def no_fonts(monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))


def printed(file, *names):
    seats = [replace(seat, name=name) for seat, name in zip(PLAN.seats, names, strict=False)]
    write_slips(PLAN.event, {seat: KEYRING.logins.password(seat.home) for seat in seats}, file)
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
