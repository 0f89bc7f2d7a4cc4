import hashlib
import json
import shutil

import pytest

from tests.staff.collect.hall import FIRST_RELEASE

RECEIPT = "fb581fba812971018c71e9e7524b811ad41d91893c77d3535cae743997b0fff1"


@pytest.fixture
def day(tmp_path):
    return shutil.copytree(FIRST_RELEASE / "day-2", tmp_path / "day")


def forge(day, name, old, new):
    """Change a file, and every checksum of it."""
    before = (day / name).read_bytes()
    (day / name).write_bytes(after := before.replace(old, new))
    sums = [hashlib.sha256(each).hexdigest().encode() for each in (before, after)]
    if name != "SHA256SUMS":
        for listing in {"manifest.json", "SHA256SUMS"} - {name}:
            forge(day, listing, *sums) if sums[0] in (day / listing).read_bytes() else None


@pytest.mark.parametrize(
    "receipt", [RECEIPT, f" {RECEIPT.upper()}\n", RECEIPT[:12], "fb58 1fba 8129", "fb581fba8129…"]
)
def test_a_receipt_or_its_beginning_passes_the_collection_and_no_forgery(day, olympiad, receipt):
    done = olympiad("verify", day, "--receipt", receipt)
    assert (done.status, "first 12 digits match" in done.out) == (0, len(receipt) < 64)
    forge(day, "seat-01/work/solution.py", b"1", b"2")
    assert "but not forgery" in olympiad("verify", day).out
    done = olympiad("verify", day, "--receipt", receipt)
    assert (done.status, done.out) == (1, "SHA256SUMS: does not match the receipt\n")


@pytest.mark.parametrize("receipt", ["", " ", "…", RECEIPT[:11], RECEIPT + "0", "g" * 64])
def test_what_is_no_receipt_is_refused(day, olympiad, receipt):
    done = olympiad("verify", day, "--receipt", receipt)
    assert (done.status, "64 hexadecimal digits" in done.err) == (2, True)


def test_a_macs_litter_is_named_and_fails_nothing(day, olympiad):
    for name in ("._SHA256SUMS", "seat-01/work/._solution.py", "seat-01/.DS_Store"):
        (day / name).write_bytes(b"\0\5\26\7")
    done = olympiad("verify", day, "--receipt", RECEIPT)
    assert (done.status, olympiad("report", day).status) == (0, 0)
    assert "seat-01/work/._solution.py\nAll 5 files are as collected" in done.out


def test_an_added_file_fails_but_is_told_from_a_changed_one(day, olympiad):
    (day / "seat-01/work/marks.txt").touch()
    for done in (olympiad("verify", day), olympiad("report", day)):
        assert done.status == 1
        assert "marks.txt: was not collected\nNothing that was collected" in done.out + done.err
    (day / "seat-01/work/solution.py").write_text("print(2)\n")
    told = json.loads(olympiad("verify", day, "--json").out)
    assert (told["intact"], told["faults"][0]) == (False, "seat-01/work/solution.py: has changed")


def test_a_forged_journal_line_is_caught_even_with_no_receipt(day, olympiad):
    forge(day, "journal.jsonl", b'"seconds": 60,', b'"seconds": 90,')
    done = olympiad("verify", day)
    assert done.out == "journal.jsonl: line 7 does not follow from the one before it\n"
    assert (done.status, olympiad("report", day).status) == (1, 1)


def test_a_copy_with_windows_line_ends_is_refused_with_its_cause(day, olympiad):
    forge(day, "SHA256SUMS", b"\n", b"\r\n")
    done = olympiad("verify", day)
    assert (done.status, done.out.partition(",")[0]) == (
        1,
        "SHA256SUMS: its line ends were changed",
    )
