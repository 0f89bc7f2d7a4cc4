import pytest

from olympiad.marshal.journal import Broken, Journal, read


def entries(*names):
    return [{"id": name, "kind": "login", "at": 1} for name in names]


@pytest.fixture
def path(tmp_path):
    Journal(path := tmp_path / "journal").add(entries("a", "b", "a"))
    return path


def test_after_a_crash_in_mid_line_it_goes_on_and_repeats_nothing(path):
    path.write_bytes(path.read_bytes() + b'{"id": "c", "ki')
    Journal(path).add(entries("b", "c"))
    assert [entry["id"] for entry in read(path.read_bytes())] == ["first", "a", "b", "c"]


def test_a_line_that_is_changed_or_removed_breaks_the_chain(path):
    first, second, third = path.read_bytes().splitlines(keepends=True)
    with pytest.raises(Broken, match="line 3"):
        read(first + second.replace(b"login", b"check") + third)
    with pytest.raises(Broken, match="line 2"):
        read(first + third)
