import pytest

from olympiad.config.stack.load import load_event
from olympiad.config.stack.stackfile import find_stack_file, read_event
from olympiad.errors import BadInput
from tests.events import VENUE_FILE, problems, venue

TEXT = VENUE_FILE.read_text()


def read(tmp_path, content):
    path = tmp_path / "Pulumi.venue.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_event(path)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("olympiad:", ""),
        f"encryptionsalt: v1:x\n{TEXT}  olympiad:secret: {{secure: v1:y}}\n  pulumi:tags: {{}}\n",
    ],
    ids=["bom", "utf-16", "crlf", "bare keys", "as Pulumi leaves it"],
)
def test_saved_another_way_it_is_the_same_event(tmp_path, content):
    assert read(tmp_path, content) == load_event(venue(), tmp_path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "has no settings"),
        (TEXT.replace("AI", "Олимпиада").encode("cp1251"), "not YAML saved as UTF-8"),
        (TEXT.replace("    count: 66", "\tcount: 66"), "line 18: .*spaces, not tabs"),
        (TEXT.replace('"', ""), "a range of hosts needs quotes"),
        (TEXT + "  olympiad:seats: {count: 1}\n", 'duplicate key "olympiad:seats"'),
        (TEXT + "  seats: {count: 1}\n", "both with and without"),
        (TEXT + "olympiad:tls: {}\n", "Pulumi would ignore olympiad:tls"),
        (TEXT + "#" * 2**20, "larger than 1 MiB"),
    ],
    ids=["empty", "cp1251", "tab", "bare range", "twice", "twice, bare", "outdented", "huge"],
)
def test_refused(tmp_path, content, words):
    with pytest.raises(BadInput, match=words):
        read(tmp_path, content)


def test_a_syntax_error_does_not_quote_the_secret(tmp_path):
    with pytest.raises(BadInput) as refusal:
        read(tmp_path, TEXT + "  secret: hush\n  secret: hush\n")
    assert "hush" not in str(refusal.value)


def test_choosing_a_stack(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="point --cwd at the event"):
        find_stack_file(tmp_path, None)
    (tmp_path / "Pulumi.final.yaml").touch()
    assert find_stack_file(tmp_path, None).name == "Pulumi.final.yaml"
    (tmp_path / "Pulumi.practice.yaml").touch()
    with pytest.raises(BadInput, match="choose one of final, practice"):
        find_stack_file(tmp_path, None)
    with pytest.raises(BadInput, match="the stacks here are final, practice"):
        find_stack_file(tmp_path, "venue")
    monkeypatch.setenv("PULUMI_STACK", "organization/olympiad/practice")
    assert find_stack_file(tmp_path, None).name == "Pulumi.practice.yaml"
    assert find_stack_file(tmp_path, "final").name == "Pulumi.final.yaml"


BOMB = "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("  a0: &a0 [x]\n" + BOMB, "more than 12,000 values"),
        ("  a: &a [*a]\n", "more than 12,000 values"),
        ("  a: [" + "x," * 400_000 + "]\n", "more than 12,000 values"),
        ("  [a, [b]]: 1\n", "a key must be plain text"),
        ("  {a: b}: 1\n", "a key must be plain text"),
        *(
            (f"  a: {{draw: {n}}}\n", "put the draw in quotes")
            for n in ("0417", "1e3", "1.0", "1_0")
        ),
        ("  a: {count: 010}\n", "as octal"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_vast_or_would_be_read_otherwise_by_pulumi_is_refused_by_line(
    tmp_path, more, words
):
    with pytest.raises(BadInput, match=rf"line \d+: .*{words}"):
        read(tmp_path, TEXT + more)


def test_deep_nesting_is_refused_by_line(tmp_path):
    with pytest.raises(BadInput, match=r"line \d+: it is nested over 40 deep"):
        read(tmp_path, TEXT + "  deep: " + "[" * 50)


def test_aliases_and_a_plain_draw_are_still_read(tmp_path):
    text = TEXT.replace("count: 66", "roster: &same r.csv\n    rosterSheet: *same\n    draw: 417")
    seats = read(tmp_path, text).seats
    assert (seats.draw, seats.roster_sheet) == ("417", "r.csv")


@pytest.mark.parametrize("hosts", ["192.0.2.101-104", "192.0.2.101 - 192.0.2.104"])
def test_a_range_with_a_hyphen_is_given_its_right_spelling(hosts):
    assert '"192.0.2.[101:104]"' in problems({"pools.a100.hosts": [hosts]})[0]
