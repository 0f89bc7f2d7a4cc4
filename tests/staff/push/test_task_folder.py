"""What `plan` makes of `tasks/`, and `task new`."""

import json
import runpy
from unicodedata import normalize

import pytest

from olympiad.config.stack.stackfile import read_plan
from olympiad.config.tasks.task_folders import read_task, task_files
from olympiad.marshal.grading.rules import read_rules
from tests.staff.push.conftest import read, write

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
        ({"tasks/day/one/task.yaml": "scorer: {allow: llm}"}, "no destination called llm"),
        ({"tasks/day/tasks/statement.md": ""}, "call the task something else"),
        ({"tasks/day/one/Solution/Scoring/label.csv": "1"}, "label.csv is not among the files"),
        ({"tasks/day/one/data/a": "version https://git-lfs.github.com/spec/v1\n"}, "LFS pointer"),
    ],
)
@pytest.mark.parametrize("command", [["plan"], ["push"], ["up", "--yes"]], ids=lambda c: c[0])
def test_what_is_wrong_is_refused_before_anything_changes(hall, command, files, words):
    write(hall.folder, TASK | files)
    done = hall(*command)
    assert (done.status, hall.sent) == (2, 0)
    assert words in done.err


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        ("task.yml jury/score.py", "task.yml is not read, so the task would not be graded"),
        ("Task.yaml jury/score.py", "Task.yaml is not read"),
        ("task.yaml.txt", "call it task.yaml"),
        ("Data/train.csv", "one/Data must be called data"),
        ("task.yaml Jury/score.py", "one/Jury must be called jury"),
        ("task.yaml jury/Data/test.csv", "jury/Data must be called jury/data"),
        ("task.yaml data/test.csv jury/data/Test.csv", "not take the place of data/test.csv"),
        ("task.yaml data/test/1 jury/data/TEST/2", "not take the place of data/test "),
        ("task.yaml data/test/1 jury/data/test", "Both must be files, or both folders"),
        ("task.yaml starter/Main.py", "it names main.py, but the starter has Main.py"),
        ("one/statement.md one/jury/answers/a", "unzipped one level too deep"),
        ("data/\u0439 data/\u0438\u0306", "two forms of Unicode"),
    ],
)
def test_a_name_that_would_be_passed_over_is_refused(contest, paths, words):
    write(contest.folder / "tasks/day/one", dict.fromkeys(paths.split(), "submit: main.py"))
    done = contest("plan")
    assert done.status == 2
    assert words in done.err


def test_names_from_macos_are_those_that_a_keyboard_types(hall):
    typed, stored = (normalize(form, "мой-ответ") for form in ("NFC", "NFD"))
    for task, in_yaml, on_disk in (("one", typed, stored), (stored, stored, typed)):
        files = {f"starter/{on_disk}.ipynb": "", f"data/{on_disk}": "", f"jury/data/{in_yaml}": "1"}
        write(hall.folder / "tasks/day" / task, files | {"task.yaml": f"submit: {in_yaml}.ipynb"})
    hall.push()
    hall.start("day")
    for task in ("one", typed):
        rules, folder = read_rules()["day", task], hall.released / "day" / task
        assert rules.select(read(folder / "starter")) == [f"{typed}.ipynb"]
        hidden = hall.share / "marshal/tasks/day" / task / "jury/data"
        assert list(read(folder / "data")) == list(read(hidden)) == [typed]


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
    heading, *right = (jury / "answers/labels.csv").read_text().split()

    def scored(*lines):
        (output := contest.folder / "output").write_text("\n".join(lines))
        return score(output, jury / "answers")

    assert scored(heading, *right) == {"live": 1, "final": 1}
    tuned = [str(int(label) ^ row % 2) for row, label in enumerate(right)]
    assert scored(heading, *tuned) == {"live": 1, "final": 0}
    for lines in ((), (heading,), ("Label", *right), (heading, *right[1:], "2"), right):
        with pytest.raises(ValueError, match="400 labels"):
            scored(*lines)


@pytest.mark.parametrize(
    ("place", "words"),
    [("dya/a", "did you mean 'day'"), ("day", "a round and a name"), ("day/../a", "a round and")],
)
def test_a_new_task_needs_a_round_and_a_name(contest, place, words):
    assert words in contest("task", "new", place).err
    assert not (contest.folder / "tasks").exists()


@pytest.mark.parametrize(("place", "folder"), [("mine", "mine"), ("any/mine", "tasks/any/mine")])
def test_an_author_needs_no_event_for_a_new_task(olympiad, tmp_path, monkeypatch, place, folder):
    monkeypatch.chdir(tmp_path)
    assert f"`olympiad task check --local {folder}`" in olympiad("task", "new", place).out
    assert read_task(tmp_path / folder, "any")[1].run == "solution.ipynb"
    assert "must be a name" in olympiad("task", "new", "../mine").err


def test_a_new_task_overwrites_none(contest):
    write(contest.folder, TASK)
    assert "left alone" in contest("task", "new", "day/one").err
    assert files_of(contest) == set(TASK)


def test_plan_says_what_will_not_be_graded_as_an_author_may_expect(contest):
    scaled = "{run: a.py, output: o, baseline: 0, target: 1}"
    write(contest.folder / "tasks/day", {"b/jury/score.py": "", "c/task.yaml": scaled})
    write(contest.folder / "tasks/day/d", {"task.yaml": "title: D"})

    def warnings():
        return " ".join(json.loads(contest("plan", "--json").out)["warnings"])

    for words in (
        "b has a jury/score.py but no task.yaml",
        "c has no jury/score.py",
        "d/task.yaml has no submit",
    ):
        assert words in warnings()
    assert "no live scores" not in warnings()
    contest.edit(**{"roles.jury.count": 70})
    assert "no live scores" not in warnings()
    contest.edit(**{"pools.a100.gpu.extra": None})
    assert "no live scores" in warnings()


@pytest.mark.parametrize(
    ("unscaled", "scaled", "asked"),
    [
        ("day/a", "", ""),
        ("day/a practice/a", "", ""),
        ("day/a day/b", "", "tasks/day/a, tasks/day/b"),
        ("day/a practice/a", "final/a", "tasks/day/a"),
        ("practice/a final/a", "practice/b", "tasks/practice/a"),
        ("", "day/a day/b final/a", ""),
    ],
)
def test_plan_asks_for_the_scale_of_tasks_that_are_added_up(hall, unscaled, scaled, asked):
    rounds = [{"name": name, "duration": "1h"} for name in ("practice", "day", "final")]
    hall.contest.deploy(rounds=[rounds[0] | {"practice": True}, *rounds[1:]])
    for places, more in ((unscaled, ""), (scaled, "baseline: 0\ntarget: 1")):
        for place in places.split():
            write(hall.folder / "tasks" / place, {"task.yaml": f"submit: out\n{more}"})
    planned, pushed = hall("plan"), hall("push")
    assert (planned.status, pushed.status) == (2 if asked else 0, 0)
    for done in (planned, pushed):
        assert (f"`target` in the task.yaml of {asked}. " in done.err) == bool(asked)
    assert len(read_rules()) == len(f"{unscaled} {scaled}".split())
