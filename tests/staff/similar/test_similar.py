"""`olympiad similar` finds disguised copies, and not what everyone was given."""

import json
import random
import re
from pathlib import Path

import pytest

from olympiad.staff.collect.manifest import JOURNAL, MANIFEST, Manifest
from olympiad.staff.similar.pairs import most_alike
from olympiad.staff.similar.texts import texts_in
from tests.staff.collect.hall import FIRST_RELEASE
from tests.staff.similar.collection import Collection, notebook


def program(seed, lines=20):
    """Code whose structure is its own for each seed."""
    draw = random.Random(seed)
    terms = ["x1", "f1(x2)", "x3[0]", "len(x4)", "2", "'a'", "x5.mean()", "(x6, 1)"]

    def line():
        return " ".join(f"{draw.choice(terms)} {draw.choice('+-*/%')}" for _ in range(6))

    return "\n".join(f"x{number} = {line()} 1" for number in range(lines))


def disguised(code):
    renamed = re.sub(r"x(\d+)", r"value_\1", code).replace("'a'", '"other"').replace(" = ", "=")
    return renamed.replace("\n", "  # mine\n\n")


def found(works, starter=""):
    texts = {name: texts_in("a.py", code.encode()) for name, code in works.items()}
    return most_alike(texts, texts_in("a.py", starter.encode()), 10)


STARTER = program("starter", 40)


def test_a_disguised_copy_is_found_and_its_lines_are_marked():
    works = {name: f"{STARTER}\n{program(name)}" for name in "abc"}
    works["d"] = f"\n\nclass Own: pass\n{program('d', 5)}\n{disguised(works['b'])}"
    (pair,) = found(works, STARTER)
    assert (pair.who, pair.lines) == (("b", "d"), 20)
    assert pair.shares == pytest.approx((1, 0.8), abs=0.05)
    ((left, right),) = pair.passages
    assert "\n".join(line.source for line in left if line.is_shared) == program("b")
    marked = [line.source.partition("=")[0] for line in right if line.is_shared]
    assert marked == [f"value_{number}" for number in range(20)]


def test_a_starter_that_was_edited_in_the_same_places_is_no_likeness():
    def filled_in(seed):
        lines = STARTER.split("\n")
        lines[5::5] = program(seed, 7).split("\n")
        return "\n".join(lines)

    works = {name: filled_in(name) for name in "ab"}
    assert found(works)
    assert not found(works, STARTER)


@pytest.mark.parametrize(("ring", "is_found"), [(2, True), (6, True), (7, False)])
def test_only_what_most_people_have_is_taken_as_given(ring, is_found):
    works = {f"p{n:02}": program(n) + f"\n{program('ring')}" * (n < ring) for n in range(12)}
    assert bool(found(works)) == is_found


def test_what_two_alone_share_comes_before_what_several_share():
    works = {name: f"{program(name)}\n{program('manual', 25)}" for name in "abcd"}
    works |= {name: f"{program(name)}\n{program('copy')}" for name in "yz"}
    assert found(works)[0].who == ("y", "z")
    assert found(dict(reversed(works.items()))) == found(works)


def test_prose_is_compared_by_its_letters_however_it_was_saved():
    essay = "Шум в метках мешает модели учиться, и поэтому мы отбрасываем такие примеры.\n" * 3
    saved = essay.upper().replace(",", "").replace(" ", "\r\n").encode("utf-8-sig")
    works = {"a": texts_in("essay.md", essay.encode()), "b": texts_in("ESSAY.TXT", saved)}
    assert [pair.shares for pair in most_alike(works, [], 10)] == [(1, 1)]


@pytest.fixture
def day(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (starter := Path("tasks/day/one/starter")).mkdir(parents=True)
    (starter / "solution.ipynb").write_text(notebook(STARTER))
    return Collection(tmp_path / "kept", 4, ["one"])


def solution(*cells):
    return {"solution.ipynb": notebook(STARTER, *cells)}


def told(olympiad, folder, *more):
    done = olympiad("similar", folder, "-o", "page.html", "--json", *more)
    assert done.status == 0, done.err
    return json.loads(done.out)["tasks"]


def test_the_hand_in_that_counts_is_compared_and_the_page_says_who_sat_where(day, olympiad):
    day.entrants["seat-02"].name = "<b>Ada</b>"
    for seat in ("seat-02", "seat-03"):
        day.entrants[seat].details = {"school": "No. 5", "code": seat}
    day.hand_in(1, "one", solution(program(1)))
    day.hand_in(2, "one", solution(copied := f"{program(2)}  # </pre><script>"))
    day.hand_in(3, "one", solution(*disguised(copied).split("\n")))
    day.hand_in(3, "one", solution(program(3)))
    day.note("choice", 3, task="one", number=1)
    day.note("move", 3, desk="spare 2")
    (pair,) = told(olympiad, day.seal())["one"]["pairs"]
    assert pair == {"who": ["seat-02", "seat-03"], "shares": [1, 1], "lines": 20, "seatsApart": 1}
    page = Path("page.html").read_text()
    for words in ("Side by side", "seat-03 was moved to spare 2", "Same school: No. 5"):
        assert words in page
    assert not re.search("<script|<b>|Same code", page)
    assert Path("page.html").stat().st_mode & 0o077 == 0
    assert olympiad("verify", day.folder).status == 0


def test_predictions_are_compared_whole_and_with_the_code_in_the_home(day, olympiad):
    for seat in (1, 2, 4):
        day.hand_in(seat, "one", {"answers.csv": f"{min(seat, 2)},0.5\n" * 100})
    day.put(1, "one/train.py", program("copy"))
    day.put(3, "one/src/a.py", disguised(program("copy")))
    day.put(2, "one/.ipynb_checkpoints/a.py", program("copy"))
    day.put(2, "one/cut.ipynb", notebook(program(2))[:-9])
    assert told(olympiad, day.seal())["one"] | {"pairs": []} == {
        "compared": 4,
        "pairs": [],
        "sameFiles": [{"names": ["answers.csv"], "who": ["seat-02", "seat-04"]}],
        "leftOut": ["seat-02/work/one/cut.ipynb is not a sound notebook."],
    }
    assert [it["who"] for it in told(olympiad, day.folder)["one"]["pairs"]] == [
        ["seat-01", "seat-03"]
    ]


def test_an_anonymous_collection_shows_no_seat(day, olympiad):
    for seat in (1, 2):
        day.hand_in(seat, "one", solution(program("copy")))
    manifest = Manifest.read(folder := day.seal())
    manifest.anonymous, entrants = True, manifest.entrants.items()
    manifest.entrants = {
        f"entry-{n[-1]}": it.model_copy(update={"home": None}) for n, it in entrants
    }
    for seat in day.entrants:
        (folder / seat).rename(folder / f"entry-{seat[-1]}")
    (folder / MANIFEST).write_text(manifest.model_dump_json())
    (folder / JOURNAL).unlink()
    (pair,) = told(olympiad, folder)["one"]["pairs"]
    assert (pair["who"], pair["seatsApart"]) == (["entry-1", "entry-2"], None)
    assert "seat-0" not in Path("page.html").read_text()


def test_the_first_releases_collection_is_compared_home_by_home(day, olympiad):
    assert told(olympiad, FIRST_RELEASE / "day-2")[""]["compared"] == 2


def test_careless_use_is_named(day, olympiad):
    day.hand_in(1, "one", solution(program(1)))
    folder = day.seal()
    assert "has no starter or statement of one" in olympiad("similar", folder, "--cwd", folder).err
    assert "is not a collection" in olympiad("similar", "tasks").err
    assert "is a collection" in olympiad("similar", folder, "-o", folder / "a.html").err
    assert "cannot write" in olympiad("similar", folder, "-o", "tasks").err
    (folder / "seat-01/hand-ins/one/1/solution.ipynb").write_text("{}")
    assert "has changed since it was collected" in olympiad("similar", folder).err
