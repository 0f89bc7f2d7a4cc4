import os
import stat

import pytest

from olympiad.atomic_write import replacing, write_atomically


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "seating.json").write_text("old")
    file.chmod(0o644)
    return file


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(file):
    with pytest.raises(UnicodeError), replacing(file) as draft:
        draft.write_text("имя", encoding="ascii")
    assert (file.read_text(), list(file.parent.iterdir())) == ("old", [file])


def test_two_writers_at_once_do_not_mix_their_bytes(file):
    with replacing(file) as slow:
        slow.write_text("slow")
        write_atomically(file, b"quick")
        assert file.read_text() == "quick"
    assert (file.read_text(), list(file.parent.iterdir())) == ("slow", [file])


def test_a_private_file_is_private_from_its_first_byte_even_in_the_place_of_a_public_one(file):
    with replacing(file, private=True) as draft:
        assert (stat.S_IMODE(draft.stat().st_mode), draft.read_bytes()) == (0o600, b"")
        draft.write_text("passwords")
    assert (stat.S_IMODE(file.stat().st_mode), file.read_text()) == (0o600, "passwords")


def test_a_link_stays_a_link(file):
    (link := file.with_name("link")).symlink_to(file)
    write_atomically(link, b"new")
    assert (link.is_symlink(), file.read_text()) == (True, "new")


def test_what_is_not_a_regular_file_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="not a regular file"):
        write_atomically(pipe, b"new")
    assert pipe.is_fifo()
