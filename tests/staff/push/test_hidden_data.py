"""Hidden data as authors lay it out: what each run gets, what seats get, and what is asked."""

import json
from dataclasses import replace

import pytest

from olympiad.config.tasks import task_folders
from olympiad.config.tasks.task_folders import read_task
from olympiad.errors import BadInput
from olympiad.marshal.grading.rules import read_rules
from olympiad.marshal.tasks.model.data_sets import DataSet, data_files, jury_files
from olympiad.staff.push import send
from tests.staff.push.conftest import read, write

RUN = "run: a.py\noutput: o\n"
TWO_SETS = {
    "statement.md": "Guess.",
    "task.yaml": "run: a.py\ndata: dataset\nreplace: [test]\nmerge: [images]",
    "starter/a.py": "the starter's program",
    "data/train.csv": "rows to train on",
    "data/test/questions": "the public questions",
    "data/test/answers": "the public answers",
    "data/images/1": "a public image",
    "public/judge.py": "the judge's program",
    "public/answers/a": "the public secrets",
    "jury/judge.py": "the judge's program",
    "jury/driver.py": "the jury's driver",
    "jury/live/data/test/questions": "the live questions",
    "jury/live/answers/a": "the live secrets",
    "jury/final/data/test/questions": "the final questions",
    "jury/final/data/images/2": "a final image",
    "jury/final/answers/a": "the final secrets",
}


def problem_of(folder, settings, paths):
    write(folder, {path: path for path in paths.split()} | {"task.yaml": settings})
    try:
        read_task(folder, "day")
    except BadInput as error:
        return str(error)
    return None


def test_each_set_has_its_own_files_and_none_of_another():
    def contents(files):
        return {name: TWO_SETS[path] for name, path in files.items()}

    shared = {"train.csv": "rows to train on", "images/1": "a public image"}
    live, final, public = (
        contents(data_files(DataSet(name), ["test"], TWO_SETS))
        for name in ("live", "final", "public")
    )
    assert live == shared | {"test/questions": "the live questions"}
    assert final == shared | {"test/questions": "the final questions", "images/2": "a final image"}
    assert public.keys() - shared.keys() == {"test/questions", "test/answers"}
    for name in ("live", "final", "public"):
        seen = contents(jury_files(DataSet(name), TWO_SETS))
        assert seen["answers/a"] == f"the {name} secrets"
        assert "judge.py" in seen
        assert not {"live", "final"} - {name} & {*" ".join(seen.values()).split()}


@pytest.mark.parametrize(
    ("settings", "paths", "words"),
    [
        ("", "data/train data/test jury/data/test", None),
        ("", "data/t/1 data/other/1 jury/data/t/1 jury/data/t/2", None),
        ("", "data/t/1 data/t/2 jury/data/t/1", "such as data/t/2. Should a run get those too?"),
        ("", "data/t/2 data/t/1 data/t/3 jury/data/t/3 jury/data/t/2", "`replace: [t]`"),
        ("", "data/t/a/1 jury/data/t/b/1", "`merge: [t]`"),
        ("merge: t", "data/t/a/1 jury/data/t/a/2", None),
        ("replace: t", "data/t/a/1 jury/data/t/A", None),
        ("replace: t/a", "data/t/0 data/t/a/1 jury/data/t/a/2", None),
        ("replace: t/a", "data/t/b/1 jury/data/t/a/2 jury/data/t/b/2", "`merge: [t/b]`"),
        ("replace: data/t", "data/t/1 jury/data/t/2", "has no folder jury/data/data/t. Name"),
        ("merge: t", "data/t/1", "has no folder jury/data/t"),
        ("replace: t", "jury/live/data/t/1 jury/final/data/u/1", "no folder jury/final/data/t"),
        (
            "",
            "data/t/1 data/t/2 jury/live/data/t/1 jury/live/data/t/2 jury/final/data/t/1",
            "jury/final/data/t lacks files",
        ),
        ("", "data/t jury/live/data/t jury/final/data/T", "not take the place of data/t"),
        ("", "jury/live/answers/a jury/final/answers/a", None),
        ("", "jury/live/answers/a jury/final/answers/a jury/final/data/t", None),
        ("", "jury/live/answers/a jury/final/answers/a jury/live/data/t", "no jury/final/data"),
        ("", "jury/live/data/t jury/final/data/t jury/final/answers/a", "no jury/live/answers"),
        ("", "jury/final/data/t", "no jury/live/data; add that, or move it to jury/data"),
        ("", "jury/answers/a jury/live/data/t jury/final/data/t", "one hidden set, or a live"),
        ("", "jury/Live/data/t jury/Final/data/t", "must be called jury/final/data"),
        ("data: dataset", "dataset/t", "dataset must be called data"),
        ("data: dataset", "data/t starter/dataset/t", "keep one"),
        ("submit: a.py", "jury/driver.py starter/driver.py", "delete this one"),
        ("", "public/answers/a", "public/answers/a is not among the files that seats get"),
        ("packages: requirements.txt", "requirements.txt", None),
    ],
)
def test_a_layout_is_clear_or_the_author_is_asked(tmp_path, settings, paths, words):
    problem = problem_of(tmp_path, RUN + settings, paths)
    assert words in problem if words else problem is None


@pytest.mark.parametrize("place", ["data/copy", "public/answers/b", "starter/copy"])
@pytest.mark.parametrize("secret", [it for it in TWO_SETS if "live" in it or "final" in it])
def test_a_public_copy_of_a_live_or_final_file_is_refused(tmp_path, place, secret):
    write(tmp_path, TWO_SETS | {place: TWO_SETS[secret]})
    with pytest.raises(BadInput, match=f"{place} is a copy of .*{secret}"):
        read_task(tmp_path, "day")


def test_seats_get_the_public_judge_and_the_driver_and_a_correction_reaches_it(hall):
    write(hall.folder / "tasks/day/one", TWO_SETS)
    hall.push()
    hall.start("day")
    hall.push({"tasks/day/one/jury/driver.py": "a corrected driver"})
    seen = read(hall.released / "day/one")
    assert json.loads(seen.pop(".task.json"))["data_name"] == "dataset"
    assert seen.pop("public/driver.py") == "a corrected driver"
    assert seen == {path: text for path, text in TWO_SETS.items() if not path.startswith("jury/")}


@pytest.fixture
def earlier_release(monkeypatch):
    """Push as a release did that knew of no options, and asked no questions."""

    def push(hall, files):
        def plain(rules, files, real=task_folders.generated_files):
            return real(replace(rules, has_a_driver=False, has_two_sets=False), files)

        write(hall.folder / "tasks/day/one", files | {"task.yaml": RUN, "statement.md": ""})
        with monkeypatch.context() as patch:
            patch.setattr(task_folders, "generated_files", plain)
            patch.setattr(send, "require_answers", lambda *_: None)
            hall.push()
        return read_rules()["day", "one"]

    return push


def test_a_task_that_was_merged_unasked_stays_so_until_its_grading_changes(hall, earlier_release):
    before = earlier_release(hall, {"data/t/1": "public", "jury/data/t/2": "hidden"})
    assert "`merge: [t]`" in hall("plan").err
    hall.push({"tasks/day/one/statement.md": "Corrected."})
    write(hall.folder, {"tasks/day/one/jury/score.py": ""})
    refused = hall("push")
    assert (refused.status, "`merge: [t]`" in refused.err) == (2, True)
    (hall.folder / "tasks/day/one/jury/score.py").unlink()
    hall.push({"tasks/day/one/task.yaml": RUN + "merge: [t]"})
    after = read_rules()["day", "one"]
    assert (after.merge, after.data, after.scorer) == (("t",), before.data, before.scorer)


@pytest.mark.parametrize("paths", ["jury/driver.py", "jury/live/answers/a jury/final/answers/a"])
def test_a_name_that_meant_nothing_when_it_was_pushed_stays_so(hall, earlier_release, paths):
    before = earlier_release(hall, {path: f"secret {path}" for path in paths.split()})
    hall.start("day")
    write(hall.folder, {"tasks/day/one/task.yaml": RUN + "attempts: 5"})
    assert "graded as before" in hall("push").err
    assert replace(read_rules()["day", "one"], files="") == replace(before, attempts=5, files="")
    assert read(hall.released / "day/one").keys() == {"statement.md", "task.yaml"}
