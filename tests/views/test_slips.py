from dataclasses import replace

import pymupdf
import pytest

from olympiad.config.credentials import Keyring
from olympiad.errors import BadInput
from olympiad.views.slips import write_slips
from tests.events import SECRET, plan

PLAN, KEYRING = plan({"event.domain": "a-long-" * 7 + "name.example.org"}), Keyring(SECRET)


def printed(file, *names):
    seats = [replace(seat, name=name) for seat, name in zip(PLAN.seats, names, strict=False)]
    write_slips(PLAN.event, {seat: KEYRING.logins.password(seat.home) for seat in seats}, file)
    return pymupdf.open(file)


def test_every_slip_has_its_own_login_and_its_name_as_text(tmp_path):
    names = [
        "Пётр Ғалым",
        "李小龙",
        "김민준",
        "გიორგი",
        "<b>O'Neil & Co",
        "long " * 39 + "end",
        "Last",
    ]
    document = printed(file := tmp_path / "slips.pdf", *names)
    slips = "".join(page.get_text() for page in document).split("AI Olympiad")[1:]
    for seat, name, slip in zip(PLAN.seats, names, slips, strict=False):
        for part in (
            name,
            seat.id,
            f"https://{PLAN.event.login}",
            KEYRING.logins.password(seat.home),
        ):
            assert part in " ".join(slip.split())
    assert (len(slips), len(document), file.stat().st_mode & 0o777) == (7, 2, 0o600)


@pytest.mark.parametrize(
    ("name", "font"), [("محمد", "Arabic"), ("रामानुजन्", "Devanagari"), ("ใจดี", "Thai")]
)
def test_a_script_brings_its_font(tmp_path, name, font):
    assert font in repr(printed(tmp_path / "slips.pdf", name).get_page_fonts(0))


def test_a_letter_that_would_print_as_a_box_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no font has U\\+10FF00"):
        printed(tmp_path / "slips.pdf", "A\U0010ff00")


def test_another_kind_of_file_is_not_overwritten(tmp_path):
    (file := tmp_path / "roster.csv").write_text("name")
    with pytest.raises(BadInput, match="left alone"):
        printed(file, "A")
    assert file.read_text() == "name"
