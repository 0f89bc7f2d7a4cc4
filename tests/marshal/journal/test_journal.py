import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model.chain import Harm
from olympiad.marshal.journal.model.journal import Broken, examine, read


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


def ids(path):
    return "".join(entry["id"] for entry in examine(path.read_bytes()).entries[1:])


def flaws(path):
    return examine(path.read_bytes()).flaws


def spoil(path, name, keep_its_end=True):
    """Write NULs over an entry, as a server does that has lost a block."""
    (line,) = (each for each in path.read_bytes().splitlines() if b'"id": "%s"' % name in each)
    line += b"" if keep_its_end else b"\n"
    path.write_bytes(path.read_bytes().replace(line, bytes(len(line))))


@pytest.mark.parametrize(
    "tail",
    [b'{"id": "c", "ki', b'{"id": "c", "ki\n', bytes(4096), b"\xff\xfe\n", b"\n", b"[" * 9999],
)
@pytest.mark.parametrize("restarted", [True, False])
def test_a_damaged_end_is_kept_and_told_and_the_writer_goes_on(path, tail, restarted):
    writer = Journal(path)
    path.write_bytes(damaged := path.read_bytes() + tail)
    assert flaws(path) == [(4, Harm.GAP)]
    (Journal(path) if restarted else writer).add(entries("c"))
    assert path.read_bytes().startswith(damaged)
    assert (ids(path), flaws(path)) == ("abc", [(4, Harm.TORN)])


@pytest.mark.parametrize("keep_its_end", [True, False])
def test_damage_in_the_middle_costs_only_the_entry_that_it_covers(path, keep_its_end):
    spoil(path, b"a", keep_its_end)
    Journal(path).add(entries("c"))
    assert (ids(path), flaws(path)) == ("bc", [(2, Harm.GAP)])
    with pytest.raises(Broken, match="line 2 is damaged; entries may be missing"):
        read(path.read_bytes())


def test_an_entry_that_lacks_only_its_line_end_counts(path):
    path.write_bytes(path.read_bytes()[:-1])
    Journal(path).add(entries("b", "c"))
    assert (ids(path), flaws(path)) == ("abc", [])


def test_a_running_writer_puts_back_what_damage_took_in_its_old_place(path):
    (writer := Journal(path)).add(entries("c", "d"))
    for name in (b"first", b"b", b"c"):
        spoil(path, name)
    writer.mend()
    assert (ids(path), [entry["id"] for entry in writer.entries]) == ("abcd", ["first", *"abcd"])


def test_a_writer_takes_up_what_another_wrote_and_starts_afresh_on_a_new_share(path):
    writer = Journal(path)
    Journal(path).add(entries("c"))
    writer.add(entries("c", "d"))
    assert (ids(path), flaws(path)) == ("abcd", [])
    path.unlink()
    writer.add(entries("e"))
    assert (ids(path), flaws(path)) == ("e", [])


@pytest.mark.parametrize("forged", [b'{"id": "x", "kind": "extend", "at": 1}', b'{"a": 1}'])
def test_a_forged_line_is_caught_beside_damage_and_stops_no_writer(path, forged):
    path.write_bytes(path.read_bytes() + b"\0\0\n" + forged + b"\n")
    Journal(path).add(entries("c"))
    assert (ids(path), set(flaws(path))) == ("abc", {(4, Harm.TORN), (5, Harm.FORGED)})


@pytest.mark.parametrize("cover", [b"", b"\0\0\n"])
def test_a_running_writer_does_not_vouch_for_a_changed_last_line(path, cover):
    writer = Journal(path)
    path.write_bytes(path.read_bytes().replace(b'"b", "kind": "login"', b'"b", "kind": "check"'))
    path.write_bytes(path.read_bytes() + cover)
    writer.mend()
    assert Harm.FORGED in {flaw.harm for flaw in flaws(path)}


@given(st.data())
def test_whatever_bytes_are_lost_every_untouched_entry_is_read(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("share") / "journal"
    path.write_text('{"id": "first", "kind": "journal", "at": 0, "version": 1, "previous": ""}\n')
    Journal(path).add(entries(*"abcde"))
    whole = path.read_bytes()
    start = data.draw(st.integers(0, len(whole) - 1))
    end = data.draw(st.integers(start + 1, len(whole)))
    path.write_bytes(damaged := whole[:start] + bytes(end - start) + whole[end:])
    Journal(path).add(entries("f"))
    found = examine(path.read_bytes())
    untouched = {json.loads(line)["id"] for line in whole.splitlines() if line in damaged}
    assert {entry["id"] for entry in found.entries} == untouched | {"first", "f"}
    assert path.read_bytes().startswith(damaged)
    assert {Harm.TORN, Harm.GAP} >= {flaw.harm for flaw in found.flaws} != set()


def test_a_later_releases_journal_is_refused(path):
    path.write_text('{"id": "first", "kind": "journal", "at": 0, "version": 2, "previous": ""}\n')
    with pytest.raises(Broken, match="later release"):
        Journal(path)


@pytest.mark.parametrize("seed", range(5))
def test_a_selection_of_kinds_stays_what_a_filter_of_the_file_gives(path, seed):
    writer, random = Journal(path), Random(seed)
    selection = writer.of_kinds("login", "up")
    for number in range(30):
        entry = {"id": f"e{number}", "kind": random.choice(["login", "up", "down"]), "at": 1}
        random.choice([writer, writer, Journal(path)]).add([entry])
        writer.mend()
        if random.random() < 0.2:
            spoil(path, entry["id"].encode())
            writer.mend()
        every = examine(path.read_bytes()).entries
        assert selection == [each for each in every if each["kind"] != "down"][1:]
        assert [writer.get(each["id"]) for each in every] == every == writer.entries
        assert len(every) == number + 4


def test_a_file_that_is_as_it_was_written_is_not_parsed_again(path, monkeypatch):
    (writer := Journal(path)).add(entries("c"))
    monkeypatch.setattr(json, "loads", None)
    writer.mend()
    assert [entry["id"] for entry in writer.entries] == ["first", *"abc"]


def test_entries_share_their_strings(path):
    one, other = Journal(path).entries[1:]
    assert one["kind"] is other["kind"]
    assert all(a is b for a, b in zip(one, other, strict=True))
