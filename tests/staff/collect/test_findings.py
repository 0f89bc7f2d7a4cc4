import pytest

from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.staff.collect.findings import Brief, judge

FILE = {"sha256": "", "size": 1, "stamp": [1, 1, 100 * 10**9]}


def home(*paths):
    return Snapshot(0, "seat-01", dict.fromkeys(paths, FILE))


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("solution.ipynb", "Solution.ipynb"),
        ("solution.ipynb", "solution.restored-1.ipynb"),
        ("solution.ipynb", "solution.restored-3fa9c1d2.ipynb"),
        ("solution.ipynb", "solution.edited-2.ipynb"),
        ("solution.ipynb", "solution-Copy1.ipynb"),
        ("solution.ipynb", "solution (1).ipynb"),
        ("solution.ipynb", "solution.ipynb.txt"),
        ("solution.ipynb", "soluton.ipynb"),
        ("solution.ipynb", "task/solution.ipynb"),
        ("task/solution.ipynb", "solution.ipynb"),
        ("out/*", "Out/a.csv"),
        ("*.ipynb", "A.IPYNB"),
        ("*.ipynb", ".ipynb_checkpoints/x-checkpoint.ipynb"),
        ("*.ipynb", "task/.ipynb_checkpoints/x-checkpoint.ipynb"),
    ],
)
def test_a_near_match_is_named_and_does_not_count(pattern, path):
    unmet = judge(home(path, "notes.txt"), Brief((pattern,))).unmet
    assert unmet == [f"{pattern}: required, but missing; near matches: {path}"]


@pytest.mark.parametrize("path", [".virtual_documents/x.ipynb", "._x.ipynb", ".~x.ipynb"])
def test_a_tools_hidden_copy_counts_only_if_it_is_asked_for(path):
    assert judge(home(path), Brief(("*.ipynb", path))).unmet == ["*.ipynb: required, but missing"]


def test_another_tasks_answer_is_no_near_match_and_a_late_one_is():
    (work := home("solution1.ipynb")).aside = {"solution2.ipynb": FILE}
    assert judge(work, Brief(("solution1.ipynb", "solution2.ipynb"))).unmet == [
        "solution2.ipynb: required, but missing; near matches: set-aside/solution2.ipynb"
    ]


def test_a_flood_of_older_files_is_counted_and_the_sources_are_named():
    work = home(*(f"data/{number}.png" for number in range(500)), "src/deep/model.py")
    flags = judge(work, Brief(start=103)).flags
    assert (flags[0], len(flags)) == ("src/deep/model.py: is older than the round", 11)
    assert "491 more files" in flags[-1]
    assert judge(work, Brief(start=101)).flags == []


def test_edits_that_were_saved_apart_are_flagged():
    (flag,) = judge(home("a.csv", "a.edited-1.csv"), Brief()).flags
    assert flag.startswith("a.edited-1.csv: edits to a.csv, saved apart")


def test_what_only_the_nominal_work_lacks_is_told_once():
    work, nominal = home("a.py"), home("a.py")
    work.notes = {"big": "too large"}
    nominal.notes = {"big": "too large", "gone": "too large", "a.py": "changed late"}
    found = judge(work, Brief(), nominal)
    assert [flag.partition(":")[0] for flag in found.lacks] == ["big", "nominal/gone"]
    assert found.notes == [
        "nominal/a.py: changed after the deadline; that version is in nominal-set-aside"
    ]
