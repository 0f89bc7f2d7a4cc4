"""What `plan` makes of `tasks/`, and `task new`."""

import json
import runpy

import pytest

from olympiad.config.stackfile import read_plan
from olympiad.config.tasks import task_files
from tests.materials.conftest import write

TASK = {"tasks/day/one/statement.md": "", "tasks/day/one/jury/answers/a": ""}


def files_of(contest):
    return set(task_files(read_plan(contest.stack_file).event, contest.folder))


def test_plan_lists_the_tasks_and_warns_of_a_round_with_none(contest):
    write(contest.folder, TASK | {"tasks/day/two/task.yaml": "time: 5m", "tasks/README.md": ""})
    told = json.loads(contest("plan", "--json").out)
    assert told["tasks"] == [
        {"round": "day", "name": "one", "graded": False},
        {"round": "day", "name": "two", "graded": True},
    ]
    assert any("nothing for the round practice" in each for each in told["warnings"])
    assert any("day/two has no statement" in each for each in told["warnings"])
    assert "tasks: one, two" in contest("plan").out


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"tasks/Day1/a/statement.md": ""}, "tasks/Day1 matches no round; did you mean 'day'?"),
        ({"tasks/day/one/task.yaml": "atempts: 3"}, "task.yaml: atempts: unknown key; did you"),
        ({"tasks/day/one/task.yaml": "- a"}, "must hold `key: value`"),
        ({"tasks/day/one/task.yaml": "title: [a"}, "is not YAML"),
        ({"tasks/day/one/task.yaml": "title: é".encode("cp1252")}, "saved as UTF-8"),
        ({"tasks/day/one/task.yaml": "#" * 10**5}, "the limit"),
        ({"tasks/day/one/data/a": "", "tasks/day/one/starter/data/b": ""}, "keep one"),
        ({"tasks/day/one/task.yaml": "run: a.ipynb"}, "name the file that a.ipynb must write"),
        ({"tasks/day/one/task.yaml": "{run: a.sh, output: o}"}, "a notebook or a .py file"),
        ({"tasks/day/one/task.yaml": "{run: a.py, output: o, submit: b.py}"}, "must include a.py"),
        ({"tasks/day/one/task.yaml": "", "tasks/day/one/data": ""}, "data must be a folder"),
        ({"tasks/day/one/task.yaml": "submit: ../a"}, "inside the task's folder"),
        ({"tasks/day/one/task.yaml": "baseline: 1"}, "both baseline and target"),
        ({"tasks/day/one/task.yaml": "{baseline: 2, target: 1}"}, "must be higher than baseline"),
        ({"tasks/day/tasks/statement.md": ""}, "call the task something else"),
    ],
)
@pytest.mark.parametrize("command", [["plan"], ["push"], ["up", "--yes"]], ids=lambda c: c[0])
def test_what_is_wrong_is_refused_before_anything_changes(hall, command, files, words):
    write(hall.folder, TASK | files)
    done = hall(*command)
    assert (done.status, hall.sent) == (2, 0)
    assert words in done.err


def test_what_is_wrong_with_the_tasks_stops_no_order(contest):
    write(contest.folder, {"tasks/typo/a": ""})
    assert contest("round", "start").status == 0


def test_clutter_is_left_out_and_links_are_followed(contest):
    clutter = (".DS_Store", "__MACOSX/a", ".git/HEAD", ".ipynb_checkpoints/a", "._a", "~$a.xlsx")
    write(contest.folder / "tasks", dict.fromkeys(clutter, ""))
    write(task := contest.folder / "tasks/day/one", dict.fromkeys((*clutter, ".env"), ""))
    write(contest.folder, TASK | {"elsewhere/train.csv": ""})
    (task / "data").symlink_to(contest.folder / "elsewhere")
    (task / "jury/data").symlink_to("../data")
    (task / ".#statement.md").symlink_to("an editor's lock")
    more = (".env", "data/train.csv", "jury/data/train.csv")
    assert files_of(contest) == {*TASK, *(f"tasks/day/one/{path}" for path in more)}


@pytest.mark.parametrize(
    ("link", "target", "words"),
    [
        ("tasks/day/one/data", "/nowhere", "one/data is a link to /nowhere, which does not exist"),
        ("tasks/day/one/self", "self", "does not exist"),
        ("tasks/day/one/up", "..", "a folder that it is in"),
        ("tasks/day/one/labels", "jury/answers/a", "the jury's"),
        ("tasks/day/one/data", "jury", "the jury's"),
        ("tasks/day/two/one", "../one", "the jury's"),
        ("datasets/early", "../tasks/day/one/statement.md", "too early"),
    ],
)
def test_a_link_that_is_broken_or_would_leak_is_refused(hall, link, target, words):
    write(hall.folder, TASK)
    (hall.folder / link).parent.mkdir(exist_ok=True)
    (hall.folder / link).symlink_to(target)
    assert words in hall("push").err


def test_a_new_task_is_accepted_and_its_scorer_knows_right_from_invalid(contest):
    assert contest("task", "new", "day/spirals").status == 0
    assert json.loads(contest("plan", "--json").out)["tasks"][0]["graded"]
    jury = contest.folder / "tasks/day/spirals/jury"
    score = runpy.run_path(jury / "score.py")["score"]
    assert score(jury / "answers/labels.csv", jury / "answers") == 1
    with pytest.raises(ValueError, match="400 labels"):
        score(jury / "data/test.csv", jury / "answers")


@pytest.mark.parametrize(
    ("place", "words"),
    [("dya/a", "did you mean 'day'"), ("day", "a round and a name"), ("day/../a", "a round and")],
)
def test_a_new_task_needs_a_round_and_a_name(contest, place, words):
    assert words in contest("task", "new", place).err
    assert not (contest.folder / "tasks").exists()


def test_a_new_task_overwrites_none(contest):
    write(contest.folder, TASK)
    assert "left alone" in contest("task", "new", "day/one").err
    assert files_of(contest) == set(TASK)


def test_plan_says_what_will_not_be_graded_as_an_author_may_expect(contest):
    scaled = "{run: a.py, output: o, baseline: 0, target: 1}"
    for name, settings in {
        "a": scaled,
        "b": "submit: o",
        "c": "submit: o",
        "d": "title: D",
    }.items():
        scorer = {} if name == "c" else {"jury/score.py": ""}
        write(contest.folder / "tasks/day" / name, {"task.yaml": settings, **scorer})

    def warnings():
        return " ".join(json.loads(contest("plan", "--json").out)["warnings"])

    for words in ("b has no baseline", "c has no jury/score.py", "d/task.yaml has no submit"):
        assert words in warnings()
    assert "no live scores" not in warnings()
    contest.edit(**{"roles.jury.count": 70})
    assert "no live scores" in warnings()
