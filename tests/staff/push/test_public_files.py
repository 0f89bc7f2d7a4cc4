"""Seats get what is listed or named. The laptop refuses the rest, and the steward holds it back."""

import io
import json
import tarfile
import zipfile

import pytest

from olympiad.marshal.tasks.model import jury_copies
from olympiad.marshal.tasks.release import Tasks
from tests.staff.push.conftest import read, write

ANSWERS, HIDDEN, SOLUTION = "id,label\n0,1\n1,0\n", "id,x\n0,0.25\n1,0.75\n", "print('the best')"
PUBLIC = {"a/statement.md": "Sort.", "a/data/test.csv": "id,x\n", "a/starter/a.py": "print(0)"}
TASK = PUBLIC | {
    "a/jury/answers/labels.csv": ANSWERS,
    "a/jury/data/test.csv": HIDDEN,
    "a/jury/solutions/best.py": SOLUTION,
}


def zipped(files):
    with zipfile.ZipFile(whole := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return whole.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(whole := io.BytesIO()), mode=mode) as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return whole.getvalue()


def seen(folder):
    return {str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file()}


LEAKS = {
    "a/a/jury/answers/old.csv": ("1", "a/a/jury, which looks like a jury's folder"),
    "a/jury copy/answers/old.csv": ("1", "looks like a jury's folder"),
    "jury_old/data/test.csv": ("1", "looks like a jury's folder"),
    "a/data/a/Jury/answers/1.png": ("1", "looks like a jury's folder"),
    "a/starter/jury (2)/score.py": ("1", "looks like a jury's folder"),
    "a/Solution/Scoring/label.csv": ("1", "is not among the files"),
    "a/unforeseen/1.png": ("1", "is not among the files"),
    "a/y.npy": ("1", "is not among the files"),
    "a/solution.png": ("1", "is not among the files"),
    "a/statement.solved.md": ("1", "is not among the files"),
    "Solutions/starter/a.py": ("1", "is not among the files"),
    "editorial.pdf": ("1", "is not among the files"),
    "y.csv": ("1", "is not among the files"),
    "b.zip": (zipped({"b/key.csv": "1"}), "is not among the files"),
    "a.zip": (zipped(TASK), "an archive with a jury's folder in it: a/jury/answers/labels.csv"),
    "a/data/all.tar.gz": (tarred(TASK), "an archive with a jury's folder"),
    "a/starter/x.zip": (zipped({"y.zip": zipped(TASK)}), "an archive with a jury's folder"),
    "a/data/more.zip": (zipped({"val.csv": ANSWERS}), "in which val.csv is a copy of"),
    "a/data/more.7z": (b"7z\xbc\xaf\x27\x1c", "an archive that cannot be looked into"),
    "a/data/sample.csv": (ANSWERS, "is a copy of tasks/day/a/jury/answers/labels.csv"),
    "b/data/train.csv": (HIDDEN, "is a copy of tasks/day/a/jury/data/test.csv"),
    "a/starter/b.py": (SOLUTION, "is a copy of tasks/day/a/jury/solutions/best.py"),
    "notes.txt": (ANSWERS, "is a copy of"),
}
LEAKING = {path: content for path, (content, _) in LEAKS.items()}


@pytest.mark.parametrize("path", LEAKS)
def test_what_could_show_the_answers_is_refused(hall, path):
    content, words = LEAKS[path]
    write(hall.folder / "tasks/day", TASK | {path: content})
    for command in ("plan", "push"):
        done = hall(command)
        assert (done.status, hall.sent) == (2, 0)
        assert f"tasks/day/{path} is " in done.err
        assert words in done.err


@pytest.mark.parametrize(
    "files",
    [
        {"datasets/extra/y.csv": ANSWERS},
        {"models/m/jury/answers/y.csv": "1"},
        {"datasets/a.tar": tarred(TASK, "w")},
        {"tasks/practice/a/data/train.csv": HIDDEN},
        {"tasks/day/a/data/test.csv": HIDDEN},
        {"tasks/day/a/jury/solutions/b/a.py": "print(1)", "tasks/day/a/starter/a.py": "print(1)"},
        {"tasks/day/a.zip": zipped(TASK), "tasks/day/public.txt": "a.zip"},
        {"tasks/day/a/b/jury/y": "1", "tasks/day/a/public.txt": "*\nb\nb/*"},
        {"tasks/day/a/b/y": ANSWERS, "tasks/day/a/public.txt": "b"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_no_other_place_and_no_broad_name_lets_the_jurys_files_out(contest, files):
    write(contest.folder / "tasks/day", TASK)
    write(contest.folder, files)
    assert "could show contestants what they must not see" in contest("plan").err


def test_large_files_that_begin_alike_are_told_apart_by_their_ends(contest):
    start = bytes(2**19)
    shards = {"data/0": b"1" + start, "data/1": start + b"1", "jury/answers/2": start + b"2"}
    write(contest.folder / "tasks/day/a", shards)
    assert contest("plan").status == 0
    write(contest.folder / "tasks/day/a", {"data/3": start + b"2"})
    assert "data/3 is a copy of" in contest("plan").err


def test_an_archive_too_large_to_look_into_must_be_named(contest, monkeypatch):
    monkeypatch.setattr(jury_copies, "MOST_UNPACKED", 10)
    archives = {"a.tar.gz": tarred(PUBLIC), "b.tar": tarred(PUBLIC, "w"), "c.zip": zipped(PUBLIC)}
    write(contest.folder / "datasets", archives)
    assert contest("plan").err.count("cannot be looked into") == 1
    write(contest.folder / "datasets", {"public.txt": "*.tar.gz"})
    assert contest("plan").status == 0


def test_the_documented_layout_and_what_is_named_reach_the_seats(hall):
    notebook = {"cells": [{"cell_type": "markdown", "source": ['<img src="nb/рис.png">']}]}
    public = PUBLIC | {
        "rules.pdf": "Be fair.",
        "README": "Welcome.",
        "map.png": "1",
        "a/statement.md": "![](img/a%20b.png) ![x](./img/labels(1).svg 'x')\n[r]: <img/c d.gif>",
        "a/statement.pt-BR.html": "<link href=web/a.css><img src='web/a.jpg?v=2'>",
        "a/statement.ru.ipynb": json.dumps(notebook),
        **dict.fromkeys(("a/img/a b.png", "a/img/labels(1).svg", "a/img/c d.gif"), "1"),
        **dict.fromkeys(("a/web/a.css", "a/web/a.jpg", "a/nb/рис.png", "a/figure.png"), "1"),
        "a/task.yaml": "submit: a.py",
        "a/data/train.csv": "the same for the jury",
        "a/data/train/7.txt": "1\n",
        "a/data/pictures.zip": zipped({"jury/1.png": "a class"}),
        "a/starter/.env": "A=1",
        "a/starter/util.py": "a solution has it too",
        "a/starter/metric.py": "def score(): ...",
        "a/public.txt": "\ufeff# Ours\r\nextra\\\r\n./*.txt\r\nstarter/metric.py\r\ndata/jury\r\n",
        **dict.fromkeys(("a/extra/deep/x.bin", "a/vocab.txt", "a/data/jury/1.txt"), "1"),
        "public.txt": "shared",
        "shared/words.csv": "1",
        "trial-by-jury/statement.md": "",
        "trial-by-jury/data/a.csv": "1",
    }
    private = {
        "a/.gitignore": "*.pyc",
        "a/jury/data/train.csv": "the same for the jury",
        "a/jury/answers/8.txt": "1\n",
        "a/jury/score.py": "def score(): ...",
        "a/jury/solutions/b/util.py": "a solution has it too",
        "a/jury/solutions/b/a.py": "better",
        "a/jury/originals/a.py": PUBLIC["a/starter/a.py"],
    }
    write(hall.folder / "tasks/day", TASK | public | private)
    assert hall("plan").status == 0
    assert "held back" not in hall.push() + hall.push()
    hall.start("day")
    assert seen(hall.released / "day") == {*public, "a/.statements.json"}


def test_a_link_in_a_statement_publishes_only_what_is_shown_in_it(contest):
    statement = {"a/statement.md": "[Ours](Solution/a.ipynb)", "a/Solution/a.ipynb": "{}"}
    write(contest.folder / "tasks/day", statement)
    assert "a.ipynb is not among the files" in contest("plan").err


def test_of_tasks_put_on_the_share_by_hand_the_same_is_held_back(hall, monkeypatch):
    async def no_seats(*_):
        return []

    monkeypatch.setattr("olympiad.staff.rounds.status.hall_status", no_seats)
    hall.contest.deploy(roles={"jury": {"count": 1}})
    given = hall.share / "marshal/tasks/day"
    write(given, TASK | LEAKING | {"a/starter/.ipynb_checkpoints/a.py": "a draft", "x.csv": "1"})
    (given / "a/data/linked").symlink_to("../jury/answers")
    hall.tasks.prepare(hall.contest.state)
    assert read(hall.share / "marshal/preview/day") == PUBLIC
    assert "they are held back" in hall("status").out

    write(given, named := {"public.txt": "x.csv"})
    hall.start("day")
    assert read(hall.released / "day") == PUBLIC | named | {"x.csv": "1"}


@pytest.mark.parametrize("has_begun", [False, True])
def test_what_the_last_release_had_made_ready_or_let_out_is_held_back(hall, has_begun):
    """It passed on all but `jury/`, and marked a round that it had staged in pushed/rounds/."""
    own = hall.share / "marshal"
    write(own / "tasks/day", TASK | LEAKING)
    write(own, {"pushed/rounds/day": ""})
    write(own / ("released" if has_begun else "staged") / "day", PUBLIC | LEAKING)
    hall.start("day")
    if has_begun:
        Tasks(own).prepare(hall.contest.state)
    assert read(hall.released / "day") == PUBLIC
    assert seen(own / "tasks/day") == {*TASK, *LEAKS}
